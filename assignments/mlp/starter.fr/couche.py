"""Une couche entièrement connectée. Un exemple par colonne : X est (entrées, exemples)."""

import numpy as np
from activation_functions import ActivationFunction, Array


class CoucheNeurones:
    """`n_neurons` neurones, qui lisent tous les mêmes `n_input` valeurs."""

    def __init__(
        self, n_input: int, n_neurons: int, activation: str = "sigmoid", learning_rate: float = 0.01
    ) -> None:
        self.learning_rate = learning_rate
        self.activation_func = ActivationFunction(activation)

        # La borne de Xavier garde à peu près la variance du signal d’une couche à l’autre.
        # Les poids doivent différer : des neurones égaux au départ le restent à chaque pas.
        bound = np.sqrt(6 / (n_input + n_neurons))
        self.weights = np.random.uniform(-bound, bound, size=(n_neurons, n_input))
        self.bias = np.zeros((n_neurons, 1))

        # `forward` les remplit, et `backward` les lit.
        self.last_input = self.last_z = self.last_activation = np.empty((0, 0))

    def forward(self, X: Array) -> Array:
        """Renvoyez a = f(z) pour X de forme (n_input, exemples), et gardez X, z et a."""
        raise NotImplementedError  # TODO : votre code ici

    def backward(self, gradient: Array) -> Array:
        """Avec ∂L/∂a, faites un pas de descente, et renvoyez ∂L/∂X pour la couche précédente."""
        raise NotImplementedError  # TODO : votre code ici
