"""When the written parts are 0 with nobody looking, and when they wait for a marker."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.assignment import load_assignment
from grader.documents import Documents, may_hold_writing
from grader.pipeline.catalogue import reference_code
from tests.support.reports import EARLIER_LAB, judged, plot

STARTER = dict(load_assignment("mlp").starter)
TEMPLATE = STARTER["REPORT.md"].decode()
ANSWER = "Il suffit de deux neurones cachés"
ORDINARY_CODE = """\
import numpy as np  # noqa


def train(network, epochs, activation="sigmoid"):
    # forward pass
    if activation not in ("sigmoid", "tanh") or epochs is None:
        raise ValueError(
            f"This activation is not one that we know: {activation}"
        )
    assert epochs > 0, "the number of epochs must be positive"
    for epoch, loss in enumerate(network):
        print(f"Epoch {epoch}: train loss {loss:.4f}, val loss {loss:.4f}")
    print("Training finished.", "=" * 40, "0.5")
"""


def notebook(source, *outputs):
    return json.dumps({"cells": [{"cell_type": "code", "source": source, "outputs": outputs}]})


def printed(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text.splitlines(True)}


def shown(kind, content):
    return {"output_type": "display_data", "data": {kind: content}}


NOTHING = {
    "no file": {},
    "starter": STARTER,
    "saved again": {name: data.replace(b"\n", b"\r\n") for name, data in STARTER.items()},
    "code added to the starter": {"couche.py": STARTER["couche.py"] + b"\nx = 1\n"},
    "code": {"mlp.py": ORDINARY_CODE, "rapport.md": "\n"},
    "data": {"iris.csv": "sepal length,petal length,species\n5.1,1.4,setosa\n", "w.npy": b"\x93N"},
    "numbers": {"w.txt": "0.1 0.2 0.3 0.4\n1e-3 4 5 6\n", "w.json": '{"weights": [[0.1, 2]]}'},
    "how tests went": {
        "t.py": 'c.forward(X)\nprint("Tous les tests sont passés", "le forward ne marche pas")\n'
    },
    "a doctest": {"t.py": '"""\n>>> print(reseau.forward(X).round(4).tolist())\n[[0.7]]\n"""\n'},
    "code commented out": {
        "t.py": "# c.bias = np.ones(n)\n# assert np.allclose(c.forward(X), A)\n"
    },
    "pytest's": {"pytest.ini": "[pytest]\npython_files = test_*.py check_*.py\n"},
    "settings": {"requirements.txt": "numpy>=2.0.1\n", ".gitignore": "*.pyc\n"},
    "notebook": {
        "tp.ipynb": notebook(
            f"!pip install numpy scipy\n{ORDINARY_CODE}",
            printed("Epoch 100: train loss 0.2500, val loss 0.2600\n0.5 0.25\n"),
            printed("RuntimeWarning: overflow was encountered in exp", "stderr"),
            shown("text/plain", "array([0.02, 0.98])"),
        )
    },
}
SOMETHING = {
    "a filled template": {"REPORT.md": TEMPLATE + "\n[2, 2, 1]\n"},
    "a code block": {"REPORT.md": f"{TEMPLATE}\n```python\n{ANSWER}\n```\n"},
    "a hidden comment": {"REPORT.md": f"{TEMPLATE}\n<!-- {ANSWER} -->\n"},
    "a link to a picture": {"REPORT.md": f"{TEMPLATE}\n![](courbe.png)\n"},
    "a drawing in a page": {"r.html": "<canvas id='loss'></canvas><script>draw()</script>"},
    "a Markdown cell": {"tp.ipynb": '{"cells": [{"cell_type": "markdown", "source": "Oui"}]}'},
    "a comment": {"mlp.py": f"# {ANSWER}\nx = 1\n"},
    "a comment on two lines": {"mlp.py": "# deux neurones\n# cachés suffisent\nx = 1\n"},
    "a numbered comment": {"mlp.py": "x = 1\n# 2. Non\n"},
    "a print": {"mlp.py": f'print("{ANSWER}")\n'},
    "a print after an error": {"mlp.py": f'raise OSError("no")\nprint(\n    "{ANSWER}")\n'},
    "a numbered print": {"mlp.py": 'print("Q2 : non")\n'},
    "a reply to a question": {"mlp.py": 'print("Résolu ?")\nprint("Oui")\n'},
    "a dictionary": {"mlp.py": "r = {'1.1.2': 'Non'}\n"},
    "a variable": {"mlp.py": "reponse_2 = 'Non'\n"},
    "bare words in code": {"mlp.py": f"x = 1\n{ANSWER}\n"},
    "a string in a notebook": {"tp.ipynb": notebook(f"print('{ANSWER}')")},
    "an output": {"tp.ipynb": notebook("show()", printed(ANSWER))},
    "a Markdown output": {"tp.ipynb": notebook("show()", shown("text/markdown", "Oui"))},
    "a scripted plot": {"tp.ipynb": notebook("f()", shown("application/vnd.plotly.v1+json", {}))},
    "a table": {"reponses.csv": f"question;texte\n1;{ANSWER}\n"},
    "a finding about a test": {"t.py": 'print("Test error rises with the epochs")\n'},
    "an answer commented out": {"t.py": f'# sys.stdout.write("{ANSWER}")\n'},
    "an answer in a doctest": {"t.py": '"""\n>>> np.ones(2)  # un seul ne suffit pas\n"""\n'},
    "a sentence in JSON": {"a.json": f'{{"a": "{ANSWER}"}}'},
    "a label in JSON": {"a.json": '{"q2": "non"}'},
    "JSON named as answers": {"mes_reponses.json": '["oui", "non"]'},
    "a setting": {"reponses.toml": 'q2 = "non"\n'},
    "a damaged file": {"rapport.pdf": b"damaged"},
    "an unknown format": {"notes.wpd": b"a format that nobody reads"},
    "an unknown picture": {"IMG_1.heic": b"\0\0\0\x18ftypheic\0\0\0\0"},
    "no suffix": {"tp2": "Un texte sans extension."},
    "a photograph": {"page.jpg": plot(1, kind="JPEG")},
    "the earlier lab": {"rapport.md": EARLIER_LAB},
}


@pytest.mark.parametrize("kind", NOTHING)
def test_with_only_code_data_and_settings_the_written_parts_need_nobody(kind):
    assert judged(NOTHING[kind]).nothing_in == {"report", "questions", "figures"}


@pytest.mark.parametrize("kind", SOMETHING)
def test_anything_that_a_marker_could_read_or_look_at_waits_for_one(kind):
    [name] = SOMETHING[kind]
    is_plain = name.endswith((".py", ".md")) and kind != "a link to a picture"
    assert judged(STARTER | SOMETHING[kind]).nothing_in == ({"figures"} if is_plain else set())


def test_well_documented_code_is_no_report():
    files = reference_code(load_assignment("mlp"))
    assert judged(files).nothing_in == {"report", "questions", "figures"}


@pytest.mark.parametrize(
    "remark",
    [
        "Q2 : non",
        "Pourquoi ? Ce serait trop long",
        "Ce serait vraiment trop long " * 20,
        ANSWER,
        "le théorème dit seulement que ces poids existent",
        "a second hidden layer brought nothing",
        "with equal weights the symmetry is never broken",
    ],
)
def test_an_answer_among_the_codes_documentation_waits_for_a_marker(remark):
    for source in (f'def f():\n    """{remark}"""\n', f"def f():\n    # {remark}\n    pass\n"):
        assert judged({"mlp.py": source}).nothing_in == {"figures"}


@pytest.mark.parametrize(
    ("body", "waits"),
    [
        (f"x = 1  # {ANSWER}", True),
        ("# il en suffit de deux\n    # pour XOR\n    x = 1", True),
        ("x = 1\n    # ce serait vraiment trop long", True),
        ("# ce serait vraiment trop long\n\n    x = 1", True),
        ("# on garde tout pour le retour\n    x = 1", False),
        ("x = 1  # on garde tout pour le retour", False),
    ],
)
def test_a_comment_is_documentation_only_if_it_has_a_statement_and_no_questions_subject(
    body, waits
):
    assert ("questions" not in judged({"mlp.py": f"def f():\n    {body}\n"}).nothing_in) == waits


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.text("ab1 \n\t#\"'\\(){}=", max_size=30),
    st.sampled_from(["# {}", 'print("{}")', "x = ['{}']", '"""{}"""', "{}"]),
)
def test_an_answer_is_seen_however_broken_the_code_before_it(code, form):
    files = {"mlp.py": f"{code}\n\n{form.format(ANSWER)}\n".encode()}
    assert may_hold_writing(files, {}, Documents())
