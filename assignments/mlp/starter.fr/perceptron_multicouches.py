"""Un empilement de couches. Un exemple par ligne : X est (exemples, entrées)."""

from collections.abc import Sequence

import numpy as np
from activation_functions import Array
from couche import CoucheNeurones


class PerceptronMultiCouches:
    """`architecture` liste les tailles de l’entrée à la sortie : [2, 4, 1] a une couche cachée."""

    def __init__(
        self, architecture: Sequence[int], learning_rate: float = 0.01, activation: str = "sigmoid"
    ) -> None:
        self.architecture = list(architecture)
        self.learning_rate = learning_rate
        self.activation = activation
        self.history: dict[str, list[float]] = {
            name: [] for name in ("loss", "accuracy", "val_loss", "val_accuracy")
        }

        # La dernière couche est toujours une sigmoïde : chaque sortie se lit comme une probabilité.
        names = [activation] * (len(architecture) - 2) + ["sigmoid"]
        self.couches = [
            CoucheNeurones(architecture[i], architecture[i + 1], name, learning_rate)
            for i, name in enumerate(names)
        ]

    def forward(self, X: Array) -> Array:
        """Renvoyez un tableau (exemples, sorties). Les couches ont un exemple par colonne."""
        raise NotImplementedError  # TODO : votre code ici

    def backward(self, X: Array, y_true: Array, y_pred: Array) -> None:
        """Faites un pas de descente dans chaque couche. `y_pred` vient de `forward(X)`."""
        raise NotImplementedError  # TODO : votre code ici

    def compute_loss(self, y_true: Array, y_pred: Array) -> float:
        """Le coût : l’erreur quadratique moyenne."""
        raise NotImplementedError  # TODO : votre code ici

    def compute_accuracy(self, y_true: Array, y_pred: Array) -> float:
        """L’exactitude : la part des sorties qui sont du bon côté de 0,5."""
        decisions = np.ravel(y_pred) > 0.5
        return float(np.mean(decisions == np.ravel(y_true)))

    def predict(self, X: Array) -> Array:
        """Les sorties pour X, entre 0 et 1."""
        return self.forward(X)

    def train_epoch(self, X: Array, y: Array) -> tuple[float, Array]:
        """Fait un pas sur tout le lot. Renvoie le coût et les sorties d’avant ce pas."""
        y_pred = self.forward(X)
        loss = self.compute_loss(y, y_pred)
        self.backward(X, y, y_pred)
        return loss, y_pred

    def fit(
        self,
        X: Array,
        y: Array,
        X_val: Array | None = None,
        y_val: Array | None = None,
        epochs: int = 100,
        verbose: bool = True,
    ) -> None:
        """Fait `epochs` pas, et note dans `history` le coût et l’exactitude de chacun."""
        for epoch in range(1, epochs + 1):
            loss, y_pred = self.train_epoch(X, y)
            self.history["loss"].append(loss)
            self.history["accuracy"].append(self.compute_accuracy(y, y_pred))
            if X_val is not None and y_val is not None:
                held_out = self.predict(X_val)
                self.history["val_loss"].append(self.compute_loss(y_val, held_out))
                self.history["val_accuracy"].append(self.compute_accuracy(y_val, held_out))
            if verbose and epoch % max(1, epochs // 10) == 0:
                print(f"époque {epoch}/{epochs} : coût {loss:.4f}")
