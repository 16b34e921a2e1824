"""Reports and answers as students really hand them in."""

import io
import json
import random
import textwrap

import pytest
from PIL import Image

from grader.assignment import load_assignment, read_folder
from grader.results import Quote
from grader.support.text import fold
from tests.support.reports import (
    EARLIER_LAB,
    FRENCH,
    FRENCH_ANSWERS,
    TERSE_ENGLISH,
    judged,
    report,
    whole_hand_in,
)

LAB = load_assignment("mlp")
TEMPLATE = LAB.starter["REPORT.md"].decode()
OUTLINE = """\
1. Introduction : du neurone seul au réseau
2. Méthodes
   - Architecture, rétropropagation, coût
3. Résultats
   - XOR, jeux de données, courbes
4. Discussion
5. Conclusion : bilan
"""
COPIED_QUESTIONS = """\
## Exercise 1.1
1. What does the universal approximation theorem really mean?
2. Does this theorem guarantee that the right weights can always be found?
3. What is the difference between being able to approximate and being able to learn?
4. Why are many more hidden layers often used in practice?
5. Which other function approximators did you see at school?

## Exercise 1.2
The universal approximation theorem states that a deep network can exactly recover
its training data.

## Exercise 3.1
1. Can the network solve XOR? With which minimal architecture?
2. How does the number of hidden neurons affect convergence?
3. What happens with several hidden layers?
4. Does the initialisation of the weights matter? (try other kinds of initialisation)
"""


BULLETS = r"""
## 1️⃣ Introduction
Ce TP a pour objectif d'implémenter un **perceptron multicouche** afin de
dépasser les limites du perceptron simple, incapable de résoudre XOR.

### Objectifs
- Implémenter la rétropropagation
- Comparer plusieurs architectures

## 2️⃣ Méthodes
### Architecture
- **Couche d'entrée** : reçoit les données
- **Couches cachées** : activation sigmoïde, tanh ou ReLU
- **Couche de sortie** : sigmoïde

### Rétropropagation
1. Calcul de l'erreur en sortie : $\delta^{(L)} = (a - y) \odot f'(z)$
2. Propagation vers les couches précédentes
3. Mise à jour des poids : `W -= lr * dW`

### Fonction de coût
**MSE** : $L = \frac{1}{n}\sum (y - \hat y)^2$

## 3️⃣ Résultats
### XOR
| Architecture | Accuracy | Loss |
|---|---|---|
| [2,2,1] | 75% | 0.13 |
| [2,4,1] | 100% | 0.01 |

**Observations :**
- ✅ [2,4,1] converge
- ❌ [2,2,1] reste bloqué

### Datasets
**Iris**
- Accuracy : 96.7%

**Breast Cancer**
- Accuracy : 97.4%

### Courbes d'apprentissage
On observe une décroissance rapide puis une stabilisation.

## 4️⃣ Discussion
### ✅ Avantages
- Résout les problèmes non linéaires
- Approximateur universel
- Flexible

### ❌ Inconvénients
- Temps de calcul élevé
- Nombreux hyperparamètres
- Boîte noire

### Sur-apprentissage
Il apparaît lorsque le réseau est trop complexe par rapport aux données.

### Régularisation
- **L2** : pénalise les grands poids
- **Dropout** : désactive des neurones
- **Early stopping**

## 5️⃣ Conclusion
Ce TP nous a permis de comprendre le fonctionnement des réseaux de neurones
et l'importance de la rétropropagation.

"""


def as_comments(text):
    return "import numpy as np\n\n" + textwrap.indent(text, "# ", lambda line: True) + "\nx = 1\n"


def test_the_model_hand_in_gets_every_point_without_review():
    found = judged(read_folder(LAB.reference))
    assert (found.points, found.reviews) == ((15, 5, 5), [])


def test_each_point_quotes_words_of_the_hand_in():
    files = whole_hand_in()
    found = judged(files)
    text = " ".join(files["rapport.md"].decode().split())
    for name in found.credit.keys() - {"questions_found", "figures_found"}:
        quotes = [shown for shown in found.exhibits[name] if isinstance(shown, Quote)]
        assert quotes, name
        assert all(quote.text[:25] in text and quote.file in files for quote in quotes), name


def test_a_report_in_bullets_and_tables_earns_its_points():
    assert judged({"README.md": BULLETS}).report == 15


def test_a_terse_but_sound_report_earns_its_points():
    assert judged({"README.md": TERSE_ENGLISH}).report == 15


@pytest.mark.parametrize("name", ["RAPPORT.md", "docs/rapport.txt", "README"])
@pytest.mark.parametrize(
    "heading",
    [
        "## {number}. {title}",
        "#{title}",
        "**{title}**",
        "**{number}) {title} :**",
        "{number}. {title}",
        "{title}",
        "{title} :",
        "### Partie {number} – {title} : ce que nous avons fait",
        "{title}\n=======",
        "===== {title} =====",
        "## 📊 {title}",
        "{number}/ {title} - notre travail",
    ],
)
def test_headings_are_found_however_they_are_typed(name, heading):
    assert judged({name: report(heading)}).report == 15


@pytest.mark.parametrize("gap", ["\n", " : ", ". "])
@pytest.mark.parametrize("heading", ["**{}**", "{}"])
def test_a_heading_may_touch_its_text(heading, gap):
    text = "\n\n".join(heading.format(title) + gap + body for title, body in FRENCH.items())
    assert judged({"rapport.md": text}).report == 15


def test_headings_in_capitals_and_text_without_accents_are_found():
    text = report("{title}", [fold(title).upper() for title in FRENCH])
    assert judged({"rapport.txt": text.replace("é", "e").replace("’", "'")}).report == 15


@pytest.mark.parametrize(
    "titles",
    [
        ["Contexte", "Méthodologie", "Expériences", "Analyse critique", "Bilan"],
        ["Background", "Methods", "Experiments", "Limitations", "Summary and outlook"],
        ["Brève introduction", "Notre démarche", "Présentation des résultats", "Discussion", "Fin"],
        [
            ":one: Intro",
            ":gear: Design",
            ":bar_chart: Evaluation",
            ":four: Reflection",
            ":five: Bilan",
        ],
        [
            "Contexte",
            "Ce qu’on a implémenté",
            "Tests et résultats",
            "Analyse critique",
            "Pour finir",
        ],
    ],
)
def test_synonyms_head_their_section(titles):
    expected = 13.4 if "Fin" in titles else 15
    assert judged({"rapport.md": report(titles=titles)}).report == expected


@pytest.mark.parametrize(
    "others", [["Au banc", "À tête reposée", "Fin"], ["Résultats", "Discussion", "Conclusion"]]
)
def test_a_report_whose_headings_are_unknown_goes_to_review(others):
    titles = ["Introduction", "Sous le capot", *others]
    (review,) = judged({"rapport.md": report(titles=titles)}).reviews
    assert review.message.id == "report.unknown-headings"


def test_one_heading_may_name_two_sections():
    text = report().replace("## Discussion\n", "").replace("Résultats", "Résultats et discussion")
    assert judged({"rapport.md": text}).report == 15


def test_small_headings_do_not_end_their_section():
    text = report().replace("Sur les deux", "### Questions\n\n**Architecture**\n\nSur les deux")
    text = text.replace("La courbe", "Conclusion : cela marche.\n\n## Courbes\n\nLa courbe")
    assert judged({"rapport.md": text}).report == 15


def test_sections_may_be_in_a_file_each():
    files = {f"{title}.md": f"# {title}\n\n{text}" for title, text in FRENCH.items()}
    assert judged(files).report == 15


@pytest.mark.parametrize("heading", ["## {title}", "{title}"])
def test_an_outline_pasted_above_neither_costs_nor_earns(heading):
    assert judged({"rapport.md": f"{OUTLINE}\n{report(heading)}"}).report == 15
    unfinished = report(heading, sections=dict([*FRENCH.items()][:4]))
    summary = "Nous avons codé un réseau à couche cachée avec numpy, puis mesuré sa perte."
    assert judged({"rapport.md": f"{OUTLINE}\n{summary}\n\n{unfinished}"}).report == 13.4


def test_an_outline_alone_earns_nothing():
    assert judged({"rapport.md": OUTLINE}).points == (0, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "TODO",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit.",
        "Dans cette partie, nous allons présenter la couche cachée, le XOR et le dropout.",
        "XOR, couche cachée, rétropropagation, MSE, Iris, courbes, sur-apprentissage, dropout",
        "- couche cachée\n- descente de gradient\n- XOR\n- dropout\n- sigmoïde\n- Iris",
        "Le gâteau a trois couches, et son coût baisse avec le prix du beurre.",
    ],
)
def test_a_section_with_nothing_real_under_it_earns_nothing(text):
    assert judged({"r.md": report(sections=dict.fromkeys(FRENCH, text))}).points == (0, 0, 0)
    assert judged({"r.md": report(sections=FRENCH | {"Discussion": text})}).report == 11.4


def test_the_words_of_a_report_in_random_order_earn_nothing():
    def shuffled(line):
        words = line.split()
        return line if line.startswith("#") else " ".join(chance.sample(words, len(words)))

    chance = random.Random(0)
    paragraphs = read_folder(LAB.reference)["REPORT.md"].decode().split("\n\n")
    assert judged({"REPORT.md": "\n\n".join(map(shuffled, paragraphs))}).report == 0


def test_topics_outside_any_section_earn_half():
    found = judged({"rapport.md": "\n\n".join(FRENCH.values())})
    assert found.report == 5
    assert found.messages["report_xor"].id == "report.misplaced"


def test_with_both_labs_in_one_file_only_this_one_counts():
    assert judged({"rapport.md": f"{EARLIER_LAB}\n# TP 2\n\n{report()}"}).report == 15
    short = report(sections=FRENCH | {"Discussion": "", "Résultats": ""})
    alone = judged({"rapport.md": short})
    for text in (f"{EARLIER_LAB}\n{short}", f"{short}\n{EARLIER_LAB}"):
        assert judged({"rapport.md": text}).lost == alone.lost


def test_the_earlier_labs_report_alone_earns_nothing():
    assert judged({"rapport.md": EARLIER_LAB}).points == (0, 0, 0)


@pytest.mark.parametrize("name", ["REPORT.md", "rapport.txt"])
def test_the_template_earns_nothing(name):
    assert judged({name: TEMPLATE + "\nAda Lovelace\n"}).points == (0, 0, 0)


def test_the_template_filled_in_earns_its_points():
    text = TEMPLATE
    for title, body in FRENCH.items():
        text = text.replace(f"{title}\n", f"{title}\n\n{body}\n", 1)
    answers = [line.split(". ", 1)[-1] for line in FRENCH_ANSWERS.splitlines() if "#" not in line]
    prompts = [line for line in text.splitlines() if line.startswith("**")]
    for prompt, answer in zip(prompts, filter(None, answers), strict=True):
        text = text.replace(prompt, f"{prompt}\n\n{answer}")
    assert judged({"REPORT.md": text}).points[:2] == (15, 5)


def test_the_teachers_sheet_is_never_taken_for_the_report():
    sheet = report() + FRENCH_ANSWERS
    handouts = {"sheet.md": sheet.encode()}
    found = judged({"sujet.txt": "Nom : Ada\n\n" + sheet}, handouts)
    assert (found.points, found.documents.prose) == ((0, 0, 0), {})
    assert judged({"sujet.txt": sheet + " ", "README.md": TERSE_ENGLISH}, handouts).report == 15


def test_answers_written_into_the_sheet_count():
    sheet = report() + COPIED_QUESTIONS
    filled = sheet.replace("at school?", "at school? Polynomials.")
    assert judged({"tp.md": filled}, {"sheet.md": sheet.encode()}).points == (0, 0.5, 0)


def notebook_of(text):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]})


@pytest.mark.parametrize(
    "files",
    [
        {"reponses.txt": FRENCH_ANSWERS},
        {"mlp.py": as_comments(FRENCH_ANSWERS)},
        {"mlp.py": f'def broken(:\n"""\n{FRENCH_ANSWERS}"""\n'},
        {"tp.ipynb": notebook_of(FRENCH_ANSWERS)},
        {"reponses.md": FRENCH_ANSWERS.replace("\n1.", "\nQ1 :").replace("\n3.", "\n\nQ3)")},
    ],
    ids=["file", "comments", "string", "notebook", "labels"],
)
def test_answers_count_wherever_they_are(files):
    assert judged(files).points == (0, 5, 0)


SHORT_ANSWERS = {
    "no full stop": "Un MLP peut approcher toute fonction continue|Non, seulement leur existence|"
    "L’un est théorique, l’autre pratique|Pour avoir moins de neurones|Les polynômes|"
    "Il peut mémoriser ses exemples, ce qui ne veut pas du tout dire qu’il saura généraliser|"
    "Oui, [2,2,1]|Ça converge plus vite|Le gradient disparaît|Oui, zéro bloque tout",
    "other words": "Any curve can be matched by a big enough net.|It does not.|"
    "Having a solution is not the same as getting to it.|Depth is cheaper than width.|"
    "Linear regression.|With enough parameters it can memorise the training set.|Yes.|"
    "More neurons, quicker training.|We saw no difference.|Yes, a bad start can ruin it.",
}


@pytest.mark.parametrize("kind", SHORT_ANSWERS)
@pytest.mark.parametrize("label", ["{}.", "Q{} :", "Question {} :"])
def test_a_short_answer_counts_behind_its_number(kind, label):
    answers = SHORT_ANSWERS[kind].split("|")
    first, last = (
        [f"{label.format(number)} {answer}" for number, answer in enumerate(part, 1)]
        for part in (answers[:5], answers[6:])
    )
    lines = ["Ex 1.1", *first, "Ex 1.2", answers[5], "Ex 3.1", *last]
    assert judged({"reponses.txt": "\n".join(lines)}).questions == 5


def test_a_report_in_comments_counts():
    assert judged({"mlp.py": as_comments(report("{title}"))}).report == 15


def test_docstrings_are_not_a_report():
    code = f'class Layer:\n    """\nMethods\n-------\n{FRENCH["Méthodes"]}\n"""\n'
    assert judged({"mlp.py": code}).points == (0, 0, 0)


@pytest.mark.parametrize(
    "reply", ["", " TODO", " I don't know.", " It is an interesting question."]
)
def test_copied_questions_earn_nothing(reply):
    assert judged({"answers.md": COPIED_QUESTIONS.replace("?\n", f"?{reply}\n")}).questions == 0


@pytest.mark.parametrize(
    ("number", "formula", "points"),
    [
        (
            "1.1.1",
            r"$$\forall \varepsilon > 0, \exists N, \sup_x |f(x) - g_N(x)| < \varepsilon$$",
            0.5,
        ),
        ("1.1.1", "‖f − g‖ < ε", 0.5),
        ("1.1.5", "f(x) ≈ f(a) + f'(a)(x - a)", 0.5),
        ("1.1.5", r"$P(x) = \sum_{k=0}^{n} a_k x^k$", 0.5),
        ("1.1.5", "y = ax + b", 0.5),
        ("3.1.1", "2 → 2 → 1", 0.5),
        ("1.1.1", r"$$f(x) \approx \sum_{i=1}^N \alpha_i \sigma(w_i^T x + b_i)$$", 0),
        ("1.1.5", r"$$f(x) \approx \sum_{i=1}^N \alpha_i \sigma(w_i^T x + b_i)$$", 0),
        ("1.1.2", "y = ax + b", 0),
        ("1.1.5", "f(x) = ...", 0),
    ],
)
def test_a_formula_alone_answers_the_question_that_it_fits(number, formula, points):
    for gap in (" ", "\n\n"):
        text = f"## Questions\n\n**{number}**{gap}{formula}"
        assert judged({"reponses.md": text}).questions == points


def test_an_answer_earns_only_its_own_question():
    text = COPIED_QUESTIONS.replace("be found?", "be found? No, it only says that they exist.")
    found = judged({"answers.md": text})
    assert (found.questions, found.credit["question_guarantee"]) == (0.5, 1)


@pytest.mark.parametrize(
    "claim",
    [
        "Notre réseau résout XOR sans difficulté.",
        "L’architecture [2,4,1] permet de résoudre le XOR.",
        "The simple perceptron fails on XOR, but the MLP reaches 100 %.",
    ],
)
def test_a_claim_to_solve_xor_that_the_code_does_not_bear_out_goes_to_review(claim):
    files = {"rapport.md": report(sections=FRENCH | {"Résultats": claim})}
    assert judged(files).reviews == []
    (review,) = judged(files, xor="failed").reviews
    assert review.message.args == {"file": "rapport.md", "claim": claim}
    assert review.parts == ("xor", "report")


def test_the_review_quotes_the_clearest_claim():
    (review,) = judged(read_folder(LAB.reference), xor="failed").reviews
    assert review.message.args["claim"].startswith("The network solves XOR")


def test_a_yes_under_the_question_on_xor_is_a_claim():
    (review,) = judged({"reponses.md": FRENCH_ANSWERS}, xor="failed").reviews
    assert "deux neurones" in review.message.args["claim"]


@pytest.mark.parametrize(
    "admission",
    [
        "Notre réseau ne résout pas XOR et reste à 50 %.",
        "We could not get the network to learn XOR.",
        "En théorie, une couche cachée permet de résoudre XOR.",
    ],
)
def test_a_report_that_admits_failure_is_no_doubt(admission):
    files = {"rapport.md": report(sections=FRENCH | {"Résultats": admission})}
    assert judged(files, xor="failed").reviews == []


def test_a_scanned_pdf_goes_to_review_and_the_rest_is_graded():
    scan = io.BytesIO()
    Image.effect_noise((600, 850), 40).save(scan, "PDF")
    found = judged({"rapport.pdf": scan.getvalue(), "reponses.md": FRENCH_ANSWERS})
    (review,) = found.reviews
    assert review.message.args["cause"].id == "documents.cause.scanned"
    assert (review.parts, found.questions) == (("report", "questions", "figures"), 5)


def test_having_no_report_is_no_doubt():
    found = judged({"mlp.py": "x = 1\n"}, xor="failed")
    assert (found.points, found.reviews) == ((0, 0, 0), [])
    assert found.credit["questions_found"] == found.credit["figures_found"] == 1
