"""Reports and pictures to hand in, and the MLP lab's checks of them, run without a sandbox."""

import io
import random
from functools import cache
from types import SimpleNamespace

from PIL import Image, ImageDraw

from grader.assignment import load_assignment
from grader.documents import read_documents
from grader.judge.hand_in import CURRENT, HandIn
from grader.judge.modules import import_files
from grader.judge.verdicts import Failure
from grader.results import Outcome

PARTS = ("report", "questions", "figures")
CHECK_FILES = ("public/test_report.py", *(f"hidden/test_{part}.py" for part in PARTS))

FRENCH = {
    "Introduction": """\
Notre neurone du mois dernier ne sait tracer qu’une droite, ce qui le rend incapable de séparer les
deux classes du XOR. En intercalant une couche cachée, on déforme le plan avant de décider.""",
    "Méthodes": """\
Le réseau est une suite de couches denses. Chacune garde une matrice de poids et un vecteur de
biais, puis applique une sigmoïde.

Pendant la rétropropagation, chaque couche multiplie le gradient reçu par la dérivée de son
activation et le renvoie à travers ses poids transposés.

Nous minimisons l’erreur quadratique par descente de gradient, avec un pas de 0,5.""",
    "Résultats": """\
Notre réseau résout XOR : les quatre sorties sont à moins de 0,05 de leur cible.

Sur les deux lunes, il atteint 97 % en test, contre 85 % pour le perceptron simple. Sur Iris, il
reconnaît 29 fleurs sur 30.

Passer de 2 à 8 neurones cachés améliore le score de dix points sur les lunes.

La courbe de validation descend pendant 300 époques, puis elle se stabilise.""",
    "Discussion": """\
Le grand avantage du modèle est sa souplesse, puisqu’il trouve seul une frontière courbe. Son
inconvénient est le nombre d’hyperparamètres à régler.

Avec trente points seulement, le sur-apprentissage est net : 100 % à l’entraînement, 81 % en test.

Une pénalité L2 ramène cet écart à six points.""",
    "Conclusion": """\
Nous avons écrit avec numpy un réseau qui dépasse la limite du modèle linéaire. Nous voudrions
ensuite essayer Adam sur MNIST.""",
}
FRENCH_ANSWERS = """\
### Exercice 1.1

1. Avec assez de neurones, on approche toute fonction continue sur un domaine borné.
2. Non, il affirme seulement que ces poids existent.
3. La première notion concerne le modèle, la seconde demande de trouver les poids avec des données.
4. Un réseau profond demande bien moins de neurones pour la même tâche.
5. Les polynômes.

### Exercice 1.2

C’est trompeur : mémoriser ses exemples ne dit rien de la généralisation.

### Exercice 3.1

1. Oui, dès deux neurones cachés.
2. Avec quatre, il faut deux fois moins d’époques.
3. Le gradient s’affaiblit et tout devient plus lent.
4. Oui, avec des poids nuls rien ne bouge.
"""
TERSE_ENGLISH = """\
# Lab 2

## Intro
One neuron draws one line, so no XOR. Hidden layers fix that.

## Methods
- Layers: [2, 4, 1], sigmoid, Xavier weights
- Backprop: delta = gradient times f'(z), passed back with W transposed
- Loss: MSE, gradient descent, lr = 0.5

## Results
- XOR: 4/4 after 2000 epochs
- Moons: 96 % (simple perceptron: 84 %)
- More hidden units help up to 8
- Validation loss is flat after epoch 400

## Discussion
Pros: curved boundaries. Cons: slow, and hard to tune.
It overfits with 20 samples (test 78 %). Early stopping helps.

## Conclusion
The MLP beats the linear model. Next: mini-batches.
"""
EARLIER_LAB = """\
# TP 1

## Introduction

Le perceptron de Rosenblatt compare une somme pondérée à un seuil. Il sépare le plan par une droite.

## Méthodes

Le perceptron simple garde des poids et un biais, et sa sortie passe par une activation de
Heaviside. La règle du perceptron les corrige avec un taux d’apprentissage de 0,1.

## Résultats

Les fonctions logiques AND et OR sont apprises en six époques. Sur XOR, le perceptron échoue et
reste à 50 %. Il faudrait une couche cachée. Sur Iris, il atteint 100 %. La courbe d’erreur descend
vite.

## Discussion

L’avantage du perceptron est sa simplicité, son inconvénient est sa frontière linéaire et sa
sensibilité au bruit.

## Conclusion

Nous avons codé un classifieur linéaire. Le perceptron multicouche lève cette limite.
"""
CAPTIONS = (
    "Frontière de décision sur les lunes",
    "Évolution de la perte par époque",
    "Poids de la première couche",
    "Score selon le nombre de neurones",
    "Sur-apprentissage avec trente points",
)


def report(heading="## {title}", titles=None, sections=FRENCH):
    """The French report, with its headings typed in some way."""
    return "".join(
        f"{heading.format(title=title, number=number)}\n\n{text}\n\n"
        for number, (title, text) in enumerate(
            zip(titles or sections, sections.values(), strict=True), 1
        )
    )


def whole_hand_in():
    """All 25 points, with figures that only their captions identify."""
    figures = "".join(
        f"\n\n![Figure {number} : {caption}](img/{number}.png)"
        for number, caption in enumerate(CAPTIONS, 1)
    )
    text = report(
        "## {number}. {title}", None, FRENCH | {"Résultats": FRENCH["Résultats"] + figures}
    )
    return {
        "rapport.md": f"# Compte rendu\n\n{text}## Réponses\n\n{FRENCH_ANSWERS}".encode(),
        **{f"img/{number}.png": plot(number) for number in range(1, 6)},
    }


def plot(seed, size=(480, 360), kind="PNG", empty=False):
    """A pair of axes and, unless it is empty, a line that depends on the seed."""
    picture = Image.new("RGB", (480, 360), "white")
    pen = ImageDraw.Draw(picture)
    pen.rectangle((60, 43, 432, 320), outline="black")
    if not empty:
        chance = random.Random(seed)
        pen.line([(x, chance.randrange(60, 300)) for x in range(70, 430, 40)], "navy", 3)
    saved = io.BytesIO()
    picture.resize(size).save(saved, kind)
    return saved.getvalue()


@cache
def _lab():
    assignment = load_assignment("mlp")
    modules = import_files(assignment.folder, [assignment.folder / name for name in CHECK_FILES])
    checks = [f for m in modules.values() for f in vars(m).values() if hasattr(f, "check")]
    return checks, assignment.given


def judged(files, handouts=None, xor="passed", ring="passed"):
    """The points of each part, each check's credit, message and exhibits, and the reviews.

    `nothing_in` holds the parts for which every check says that nothing was handed in.
    """
    files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    checks, given = _lab()
    outcomes = {
        "xor_learned": Outcome("xor_learned", xor),
        "learns_ring": Outcome("learns_ring", ring),
    }
    hand_in = HandIn(files, None, None, 0, {**given, **(handouts or {})}, outcomes=outcomes)
    hand_in.documents = read_documents(files, hand_in.handouts)
    found = SimpleNamespace(**dict.fromkeys(PARTS, 0), credit={}, exhibits={}, messages={})
    found.nothing_in = set(PARTS)
    token = CURRENT.set(hand_in)
    try:
        for function in checks:
            info, credit, hand_in.exhibits = function.check.info, 1.0, []
            nothing = False
            try:
                function(hand_in)
            except Failure as failure:
                credit, found.messages[info.id] = failure.credit, failure.message
                nothing = failure.nothing_handed_in
            if info.points and not nothing:
                found.nothing_in.discard(info.part)
            found.credit[info.id], found.exhibits[info.id] = credit, hand_in.exhibits
            worth = info.points / (2 if info.part == "questions" else 1)
            setattr(found, info.part, round(getattr(found, info.part) + credit * worth, 6))
    finally:
        CURRENT.reset(token)
    found.points = (found.report, found.questions, found.figures)
    found.lost = sorted(name for name, credit in found.credit.items() if credit < 1)
    found.reviews, found.documents = hand_in.reviews, hand_in.documents
    return found
