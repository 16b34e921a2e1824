class Descente:
    """Descente de gradient ; l'inertie et le rappel vers zéro sont facultatifs."""

    def __init__(self, inertie, rappel):
        self.inertie = inertie
        self.rappel = rappel
        self.vitesse = 0.0

    def avancer(self, valeur, gradient, pas):
        self.vitesse = self.inertie * self.vitesse - pas * (gradient + self.rappel * valeur)
        return valeur + self.vitesse
