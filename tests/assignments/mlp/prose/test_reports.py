"""Reports and answers as students really hand them in."""

import io
import json
import random
import re
import textwrap
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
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
    assert judged({"rapport.md": report(titles=titles)}).report == 15


@pytest.mark.parametrize("heading", ["# {title}", "## {number}. {title}", "**{title}**"])
@pytest.mark.parametrize(
    "titles",
    [
        ["Introduction", "Sous le capot", "Résultats", "Discussion", "Conclusion"],
        ["Introduction", "Sous le capot", "Le problème XOR", "À tête reposée", "Fin"],
        ["Partie 1 : une droite", "Partie 2 : le calcul", "Partie 3", "Partie 4", "Partie 5"],
    ],
)
def test_a_students_own_headings_go_to_the_section_of_what_they_head(titles, heading):
    found = judged({"rapport.md": report(heading, titles)})
    assert (found.report, found.reviews) == (15, [])
    headings = [quote.heading for quote in found.exhibits["report_sections"]]
    assert all(title in typed for title, typed in zip(titles, headings, strict=True))


def test_one_heading_of_ones_own_may_hold_results_and_their_discussion():
    text = report().replace("## Discussion\n", "").replace("Résultats", "Pour aller plus loin")
    assert judged({"rapport.md": text}).report == 15


def test_thanks_after_a_conclusion_under_ones_own_heading_cost_nothing():
    text = report(titles=[*list(FRENCH)[:4], "Fin"]) + "## Merci\n\nLéa a relu ce texte avec nous."
    assert judged({"rapport.md": f"{text}\n\n## Réponses\n\n{FRENCH_ANSWERS}"}).report == 15


def test_a_result_added_after_a_conclusion_under_ones_own_heading_costs_nothing():
    late = "## Dernier essai\n\nNotre réseau résout aussi XOR en 900 époques."
    assert judged({"r.md": report(titles=[*list(FRENCH)[:4], "Fin"]) + late}).report == 15


def test_a_topic_earns_its_point_in_another_section_whether_or_not_its_own_is_there():
    strengths, overfitting, _ = FRENCH["Discussion"].split("\n\n")
    sections = FRENCH | {"Résultats": f"{FRENCH['Résultats']}\n\n{overfitting}"}
    for discussion in ("", strengths):
        found = judged({"rapport.md": report(sections=sections | {"Discussion": discussion})})
        assert found.credit["report_overfitting"] == 1


PARAGRAPHS = [(title, text) for title, body in FRENCH.items() for text in body.split("\n\n")]
ADDED = [
    *(text for _, text in PARAGRAPHS),
    "Ce travail fut très enrichissant, et le sujet est important.",
    "TODO : relire cette partie.",
    "Nous allons maintenant présenter la suite.",
    "Le perceptron simple du TP 1 apprenait la porte AND.",
]


@pytest.mark.slow
@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    st.sets(st.sampled_from(PARAGRAPHS), min_size=4),
    st.sampled_from([None, ["Avant", "Dedans", "Au banc", "Après coup", "Fin"]]),
    st.sampled_from(ADDED),
    st.sampled_from(["sentence", "paragraph", "subsection", "section", "file"]),
    st.integers(0, 1000),
)
def test_writing_more_never_costs(kept, titles, added, as_a, position):
    sections = {
        title: "\n\n".join(x for t, x in PARAGRAPHS if t == title and (t, x) in kept)
        for title in FRENCH
    }
    text = report(titles=titles, sections=sections)
    pattern, addition = {
        "sentence": (r"(?<=[a-zé%]\.)\s", f" {added}"),
        "paragraph": (r"\n\n", f"\n\n{added}"),
        "subsection": (r"\n\n(?=#|\Z)", f"\n\n### Remarque\n\n{added}"),
        "section": (r"\n\n(?=#|\Z)", f"\n\n## Remarque\n\n{added}"),
        "file": (r"\Z", ""),
    }[as_a]
    places = [found.start() for found in re.finditer(pattern, text)]
    at = places[position % len(places)]
    longer = {"r.md": text[:at] + addition + text[at:], "notes.md": "" if addition else added}
    assert judged(longer).report >= judged({"r.md": text}).report


@pytest.mark.parametrize(
    "text",
    [
        "Sur les passagers du Lusitania, nous obtenons 81 %.",
        "The network gets 88 % on Zorglub.",
        "Pour les champignons de Bretagne, la précision est de 0,93.",
    ],
)
def test_a_score_counts_whatever_its_data_set_is_called(text):
    def credit(results):
        sections = FRENCH | {"Résultats": results, "Discussion": ""}
        return judged({"rapport.md": report(sections=sections)}).credit["report_datasets"]

    assert (credit(text), credit("Sur XOR, la précision est de 100 %.")) == (1, 0)


def test_a_passage_says_where_it_stands():
    cells = [{"cell_type": "markdown", "source": f"## {t}\n\n{x}"} for t, x in FRENCH.items()]
    found = judged({"tp.ipynb": json.dumps({"cells": cells})})
    (quote,) = found.exhibits["report_regularisation"]
    assert (quote.file, quote.heading, quote.cell) == ("tp.ipynb", "Discussion", 4)
    assert found.documents.documents[0].paragraphs[quote.paragraph - 1].text == quote.text


def test_the_marker_gets_the_closest_passage_of_a_topic_that_earns_nothing():
    remark = "Le dropout a été vu en cours."
    found = judged({"rapport.md": report(sections=FRENCH | {"Discussion": remark})})
    (quote,) = found.exhibits["report_regularisation"]
    assert (found.credit["report_regularisation"], found.reviews) == (0, [])
    assert (quote.text, quote.for_staff) == (remark, True)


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


def test_a_text_without_headings_earns_its_topics_and_no_section():
    found = judged({"rapport.md": "\n\n".join(FRENCH.values())})
    assert (found.report, found.credit["report_sections"]) == (11, 0)


def test_the_labs_own_messages_pasted_back_earn_nothing():
    mistakes = tomllib.loads((LAB.folder / "mistakes.toml").read_text("utf-8"))
    texts = [mistake["explanation"]["fr"] for mistake in mistakes.values() if "title" in mistake]
    assert len(texts) > 30
    sections = {title: "\n\n".join(texts[n::5]) for n, title in enumerate(FRENCH)}
    assert judged({"rapport.md": report(sections=sections)}).points == (0, 0, 0)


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


@pytest.mark.parametrize(
    "text", [TEMPLATE, LAB.translations["fr"]["REPORT.md"].decode()], ids=["en", "fr"]
)
def test_the_template_filled_in_earns_its_points(text):
    for title, body in zip(re.findall(r"## (.*)", text), FRENCH.values(), strict=False):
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


def test_a_given_comment_on_the_subject_of_a_question_does_not_put_it():
    given = "# Initialisation des matrices selon la règle de Xavier, pour une variance stable\n"
    code = f"{given}w = 1\n\n# on garde les poids avant le calcul du gradient\nv = w\n"
    assert judged({"mlp.py": code}, {"sujet.txt": given.encode()}).questions == 0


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


def test_prose_that_shares_words_with_a_question_is_shown_to_the_marker_and_earns_nothing():
    aside = "Avec plus de neurones, le calcul est plus lent sur notre portable."
    found = judged({"rapport.md": report(sections=FRENCH | {"Discussion": aside})})
    assert found.questions == 0
    assert [(q.text, q.for_staff) for q in found.exhibits["question_width"]] == [(aside, True)]


def answered(text, name="reponses.md"):
    found = judged({name: text})
    return {
        check.removeprefix("question_"): found.exhibits[check][0].text[:2]
        for check, credit in found.credit.items()
        if check.startswith("question_") and credit
    }


FIVE_ANSWERS = [
    "1. Le théorème dit qu’un réseau assez large imite toute fonction continue.",
    "2. Le théorème ne garantit pas que la descente trouvera un jour les bons poids.",
    "3. Approximer est affaire de modèle, alors qu’apprendre dépend aussi des exemples.",
    "4. Avec plusieurs couches cachées, la convergence est plus rapide.",
    "5. Les fonctions du second degré.",
]


@pytest.mark.parametrize("name", ["reponses.md", "reponses.txt"])
@pytest.mark.parametrize("heading", ["Exercice 1.1", "Questions d’analyse (1.1)", "Questions"])
def test_each_item_of_a_numbered_list_goes_to_its_own_question(heading, name):
    expected = {"theorem": "1.", "guarantee": "2.", "learning": "3.", "depth": "4.", "school": "5."}
    assert answered("\n\n".join([f"## {heading}", *FIVE_ANSWERS]), name) == expected


def test_a_list_that_skips_questions_keeps_the_numbers_that_were_typed():
    text = "\n".join(["## Exercice 1.1\n", FIVE_ANSWERS[1], FIVE_ANSWERS[4]])
    assert answered(text) == {"guarantee": "2.", "school": "5."}


def test_a_list_whose_items_are_all_typed_as_1_counts_on():
    text = "\n".join(["## Exercice 1.1\n", *(f"1{line[1:]}" for line in FIVE_ANSWERS)])
    assert len(answered(text)) == 5


def test_a_list_under_another_exercise_answers_none_of_ours():
    assert answered("\n\n".join(["## Exercice 2.2", *FIVE_ANSWERS])) == {}


def test_a_numbered_subsection_is_no_answer_to_the_question_of_that_number():
    text = "## 3.1 Essais\n\n### 3.1.2 Taille des lots\n\nLe réseau converge plus vite avec 16."
    assert answered(text) == {}


def test_numbered_headings_are_no_list_of_answers():
    headed = (f"### {n}. Essai\n\nAvec 8 neurones, le réseau converge mieux ({n})." for n in "1234")
    assert answered("\n\n".join(["## Question 7", *headed])) == {}


def test_a_few_scattered_numbers_under_no_exercise_answer_nothing():
    text = "Question 1 : on prend 8 neurones.\n\nQuestion 4 : un pas plus grand va plus vite."
    assert answered(text) == {}


def test_an_answer_that_is_not_recognised_is_shown_to_the_marker():
    found = judged({"reponses.md": "## Exercice 1.1\n\n5. Celles de madame Dupont, en première."})
    (quote,) = found.exhibits["question_school"]
    assert (found.questions, quote.for_staff) == (0, True) and "Dupont" in quote.text


LINES = st.tuples(
    st.sampled_from(["{}", "# {}", "### {}", "- {}", "0. {}", "5) {}", "Q12 : {}", "3.1.1 {}"]),
    st.sampled_from(["Questions", "Exercice 1.1", "Résultats", "XOR : 900 %", "Oui", "?", *ADDED])
    | st.text(max_size=8),
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(LINES, max_size=20))
def test_any_text_is_judged_within_its_points_and_raises_no_doubt(lines):
    text = "Nom\n\n" + "\n\n".join(style.format(words) for style, words in lines)
    found = judged({"r.md": text.replace("\0", "")}, xor="failed", ring="failed")
    assert 0 <= found.report <= 15 and 0 <= found.questions <= 5 and found.reviews == []


def test_the_marker_gets_the_rest_of_a_long_answer():
    more = " ".join(f"La raison numéro {n} tient au tirage des poids." for n in range(6))
    answer = f"Non, {'vraiment pas du tout, ' * 3}il dit seulement que ces poids existent. {more}"
    found = judged({"r.md": f"## Exercice 1.1\n\n2. {answer}\n3. Ce sont deux choses."})
    (quote,) = found.exhibits["question_guarantee"]
    assert quote.rest and quote.text + quote.rest == f"2. {answer}"


def flags(found):
    quotes = (q for shown in found.exhibits.values() for q in shown if isinstance(q, Quote))
    return {(flag.id.removeprefix("report.flag."), q.text) for q in quotes for flag in q.flags}


@pytest.mark.parametrize("section", ["Résultats", "Conclusion"])
@pytest.mark.parametrize(
    "claim",
    [
        "Notre réseau résout XOR sans difficulté.",
        "L’architecture [2,4,1] permet de résoudre le XOR.",
        "The simple perceptron fails on XOR, but the MLP reaches 100 %.",
    ],
)
def test_a_claim_to_solve_xor_that_the_code_does_not_bear_out_is_flagged(claim, section):
    files = {"rapport.md": report(sections=FRENCH | {"Résultats": ""} | {section: claim})}
    assert flags(judged(files)) == set()
    found = judged(files, xor="failed")
    assert (flags(found), found.reviews) == ({("xor-not-learned", claim)}, [])


def test_a_yes_under_the_question_on_xor_is_a_claim():
    ((flag, text),) = flags(judged({"reponses.md": FRENCH_ANSWERS}, xor="failed"))
    assert flag == "xor-not-learned" and "deux neurones" in text


@pytest.mark.parametrize(
    "admission",
    [
        "Notre réseau ne résout pas XOR et reste à 50 %.",
        "We could not get the network to learn XOR.",
        "En théorie, une couche cachée permet de résoudre XOR.",
    ],
)
def test_a_report_that_admits_failure_has_no_flag(admission):
    files = {"rapport.md": report(sections=FRENCH | {"Résultats": admission, "Discussion": ""})}
    assert flags(judged(files, xor="failed", ring="failed")) == set()


@pytest.mark.parametrize("status", ["failed", "waiting"])
def test_results_of_code_that_learns_nothing_are_flagged_and_no_doubt(status):
    found = judged({"rapport.md": report()}, xor=status, ring=status)
    flagged = [text for flag, text in flags(found) if flag == "does-not-learn"]
    assert len(flagged) == 3 and all(text[:20] in FRENCH["Résultats"] for text in flagged)
    assert (found.report, found.reviews) == (15, [])
    assert {flag for flag, _ in flags(judged({"rapport.md": report()}, xor=status))} == {
        "xor-not-learned"
    }


@pytest.mark.parametrize(
    ("text", "impossible"),
    [
        ("Sur les spirales, la précision atteint 140 %.", True),
        ("Le lundi, tout marchait à 100,5 %.", True),
        ("We get 5/4 correct on XOR.", True),
        ("The final loss is -0.02 on the moons.", True),
        ("Sur les spirales, la précision atteint 100,0 %.", False),
        ("Training takes 140 % longer with two layers.", False),
        ("Le temps de calcul augmente de 250 % avec deux couches.", False),
        ("We split the data 80/20 and the loss is 1e-3.", False),
        ("The loss moves by -0.02 in each epoch.", False),
    ],
)
def test_a_figure_that_no_run_can_give_is_flagged_wherever_it_stands(text, impossible):
    sections = FRENCH | {"Conclusion": f"{FRENCH['Conclusion']}\n\n{text}"}
    found = flags(judged({"rapport.md": report(sections=sections)}))
    assert found == ({("impossible", text)} if impossible else set())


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
