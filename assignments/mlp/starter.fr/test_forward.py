"""Vos tests unitaires des deux méthodes `forward`. Lancez-les avec `python -m pytest`.

Un test est une fonction dont le nom commence par `test_`. Il compare ce que donne votre code à un
calcul fait à la main, avec `assert` ou `np.testing.assert_allclose`. Ajoutez-en à volonté.
"""

import numpy as np
from couche import CoucheNeurones
from perceptron_multicouches import PerceptronMultiCouches


def test_layer() -> None:
    """Créez une couche, fixez ses poids et son biais, et vérifiez sa sortie : forme et valeurs."""
    raise NotImplementedError  # TODO : votre test ici


def test_network() -> None:
    """Faites de même pour un réseau à une couche cachée."""
    raise NotImplementedError  # TODO : votre test ici
