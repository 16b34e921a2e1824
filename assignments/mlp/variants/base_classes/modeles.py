"""Les deux classes héritent de classes de base ; derivative prend la sortie ; échelle 2."""

from briques import ActivationFunction, Lineaire
from socle import Modele


class CoucheNeurones(Lineaire):
    def __init__(self, n_input, n_neurons, activation="sigmoid", learning_rate=0.01):
        super().__init__(n_input, n_neurons)
        self.activation_func = ActivationFunction(activation)
        self.learning_rate = learning_rate

    def forward(self, X):
        self.last_z = super().forward(X)
        self.last_activation = self.activation_func.evaluer(self.last_z)
        return self.last_activation

    def backward(self, gradient):
        delta = gradient * self.activation_func.derivative(self.last_activation)
        return self.corriger(delta, self.learning_rate)


class PerceptronMultiCouches(Modele):
    def __init__(self, architecture, learning_rate=0.01, activation="sigmoid"):
        super().__init__()
        self.couches = []
        # construit de la sortie vers l'entrée
        genre = "sigmoid"
        for p in range(len(architecture) - 1, 0, -1):
            brique = CoucheNeurones(architecture[p - 1], architecture[p], genre, learning_rate)
            self.couches.insert(0, brique)
            genre = activation

    def forward(self, X):
        donnees = X.swapaxes(0, 1)
        for brique in self.couches:
            donnees = brique.forward(donnees)
        return donnees.swapaxes(0, 1)

    def backward(self, X, y_true, y_pred):
        retour = -2 * (y_true - y_pred).swapaxes(0, 1)
        for brique in self.couches[::-1]:
            retour = brique.backward(retour)
