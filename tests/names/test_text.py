"""What changes in the author's code and prose, and what does not."""

import keyword

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.assignment.names.code import Renamer, Unclear
from grader.assignment.names.name_table import NameTable
from grader.assignment.names.ways import Ways
from grader.assignment.names.words import in_words

TABLE = NameTable(
    classes={"Couche": "Dense", "ReseauSimple": "Net"},
    functions={"relu": "ramp"},
    members={
        "Couche": {"forward": "run", "bias": "b", "last_z": "z", "mean": "average"},
        "ReseauSimple": {"forward": "call", "fit": "train", "couches": "layers"},
    },
    arguments={"Couche.__init__": {"n": "size"}, "ReseauSimple.fit": {"epochs": "epoch"}},
    files={"couche.py": "dense.py"},
    libraries=("np",),
)
PLACE = ("work.py", 0)


def renamed(text, table=TABLE):
    return Renamer({PLACE: text}, table).text(PLACE)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("The bias goes forward. Fit it.", None),
        ("La couche et les couches.", None),
        ("Set `bias`, then call fit().", "Set `b`, then call train()."),
        ("ReseauSimple.forward needs last_z.", "Net.call needs z."),
        ("`Couche.forward` and `np.mean`", "`Dense.run` and `np.mean`"),
        ("Both `forward` methods", "Both `run/call` methods"),
        ("`fit({epochs})` in couche.py", "`train({epochs})` in dense.py"),
        ("`bias_step` and `unbias`", None),
    ],
)
def test_prose(before, after):
    assert in_words(before, TABLE) == (after or before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("from couche import Couche as C\nC(n=1)", "from dense import Dense as C\nC(size=1)"),
        ("import couche\ncouche.Couche().forward()", "import dense\ndense.Dense().run()"),
        ("from lib import max0 as relu\nrelu(1)", "from lib import max0 as ramp\nramp(1)"),
        ("from lib import relu", "from lib import relu as ramp"),
        ("from sklearn import SVC\nm = SVC(n=1)\nm.fit(epochs=1)", None),
        ("def f(m):\n    m.fit(epochs=1)", "def f(m):\n    m.train(epoch=1)"),
        ("def f(x, c: Couche):\n    x.mean(c.mean)", "def f(x, c: Dense):\n    x.mean(c.average)"),
        ("def f(relu):\n    return relu", None),
        ("bias = getattr(x, 'bias')  # the bias", "bias = getattr(x, 'b')  # the bias"),
        ("print(f'é {x.bias} bias')", "print(f'é {x.b} bias')"),
        ("%time é\nx = 'é', y.bias", "%time é\nx = 'é', y.b"),
        ("class ReseauSimple: ...\nNet = ReseauSimple()", "class Net: ...\nNet_ = Net()"),
        ("o = {'n': 1}\nCouche(**o)", "o = {'size': 1}\nDense(**o)"),
        (
            "class Couche:\n def forward(self): self.run()\n def run(self): ...",
            "class Dense:\n def run(self): self.run_()\n def run_(self): ...",
        ),
        ("class Dense:\n def run(self): ...", None),
        ("x.bias +", "x.b +"),
    ],
)
def test_code(before, after):
    assert renamed(before) == (after or before)


NETWORK = """\
class Base:
    __slots__ = ("bias",)

    def forward(self, x):
        return x + self.bias

    __call__ = forward


class Couche(Base):
    def __init__(self, n):
        self.bias = n


class ReseauSimple:
    def __init__(self):
        self.couches = []
        self.couches.append(Couche(n=2))

    def forward(self, x):
        for _, each in enumerate(reversed(self.couches)):
            x = each.forward(x)
        return x

    def fit(self, epochs):
        return [self.forward(epoch) for epoch in range(epochs)]


result = ReseauSimple().fit(epochs=3)
"""


def result_of(text):
    exec(text, variables := {})
    return variables["result"]


def test_a_member_that_two_classes_name_differently_follows_its_object():
    text = renamed(NETWORK)
    assert "x = each.run(x)" in text
    assert "[self.call(epoch_) for epoch_ in range(epoch)]" in text
    assert result_of(text) == [2, 3, 4]


def test_a_call_whose_class_cannot_be_told_is_refused_and_not_guessed():
    with pytest.raises(Unclear, match=r"work\.py, line 2: .* `run` or `call`"):
        renamed("def f(thing):\n    return thing.forward()")


WORDS = ["x", "each", "epoch", "epochs", "n", "bias", "forward", "fit", "couches", "Base", "T", "é"]
NAMES = st.sampled_from(WORDS) | st.from_regex(r"q[a-z_]{1,5}", fullmatch=True)


@given(
    st.lists(NAMES.filter(lambda n: not keyword.iskeyword(n)), min_size=9, max_size=9, unique=True)
)
def test_code_computes_the_same_under_any_names(names):
    a, b, c, d, e, f, g, h, i = names
    table = NameTable(
        {"Couche": a, "ReseauSimple": b},
        {},
        {
            "Couche": {"forward": c, "bias": d},
            "ReseauSimple": {"forward": e, "fit": f, "couches": g},
        },
        {"Couche.__init__": {"n": h}, "ReseauSimple.fit": {"epochs": i}},
        {},
    )
    text = renamed(NETWORK, table)
    assert (result_of(text), text.count("\n")) == ([2, 3, 4], NETWORK.count("\n"))


@pytest.mark.parametrize(
    "way",
    [
        {"each.forward(x)": "each.forward(each.forward(x))"},
        {"x + self.bias": "x", "self.forward(epoch)": "self.couches[0].forward(epoch)"},
        {"ias = n": "ias = -n"},
    ],
)
def test_a_renamed_mistake_makes_the_renamed_mutant(way):
    mutant, text = NETWORK, renamed(NETWORK)
    for old, new in way.items():
        mutant = mutant.replace(old, new)
    for old, new in Ways({PLACE: NETWORK}, TABLE, ()).renamed(way).items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    assert text == renamed(mutant)
