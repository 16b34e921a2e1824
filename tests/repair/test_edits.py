import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.messages import engine_messages
from grader.repair.candidates import Candidates
from grader.repair.code import ParsedCode, Script
from grader.repair.edits import CodeEdit, Splice, edited, spliced, without
from grader.repair.reference import ReferenceTerms
from grader.repair.syntax import syntax_edits
from grader.repair.unwritten import Unwritten
from grader.support.spelling import nearest

RIGHT = '''class Stock:
    def total(self, prices, été):
        """Sums the lot."""
        found = 0
        for price in prices:
            if price >= 2:
                found += max(price, été) * (1 - self.rate)
        return found

    def other(self):
        return {"a": [1, 2]}
'''


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("in prices:", "in prices"),
        ("in prices:", "in prices;"),
        ("price >= 2", "price => 2"),
        ("max(price, été)", "max(price été)"),
        ("self.rate)", "self.rate"),
        ("self.rate)", "self.rate))"),
        ("self.rate)", "self.rate]"),
        ("1 - self", "1 \N{MINUS SIGN} self"),
        ("        return found", "       return found"),
        ("        return found", "        retrun found"),
        ("        found = 0", "         found = 0"),
        ("            if price >= 2:\n    ", "        if price >= 2:\n"),
        ("    def other", "   def other"),
        ("def other(self):", "other(self):"),
        ('{"a"', '{"a'),
        ('lot."""', 'lot.""'),
        ("class Stock:", "class Stock"),
    ],
)
def test_the_right_text_is_among_the_first_cures_of_a_syntax_error(old, new):
    script = Script("a.py", RIGHT.replace(old, new))
    cures = syntax_edits(script, script.damage[0].line)[:10]
    texts = [spliced(script.text, edit.splices) for edit in cures]
    trees = [ast.dump(s.tree) for s in (Script("a.py", text) for text in texts) if not s.damage]
    assert ast.dump(ast.parse(RIGHT)) in trees


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("weigths", "weights"), ("biais", "bias"), ("_init_", "__init__"), ("lr", "learning_rate")],
)
def test_a_misspelt_name_is_nearest_to_the_one_that_was_meant(typed, meant):
    assert nearest(typed, ["weights", "bias", "__init__", "learning_rate", "last_z"]) == [meant]


def test_an_unlike_name_is_near_to_none():
    assert nearest("answer", ["weights", "delta", "a"]) == []


def test_every_edit_of_a_function_compiles_and_has_words_for_its_sort():
    reference, code = ReferenceTerms({"a.py": RIGHT}), ParsedCode.of({"a.py": RIGHT})
    candidates = Candidates(code, reference, Unwritten({}, reference.code, ["Stock"]))
    edits = candidates.ranked({("a.py", line): 0 for line in range(12)}, typing_only=False)
    assert len(edits) > 300
    assert not [e for e in edits if Script("a.py", spliced(RIGHT, e.splices)).damage]
    assert {f"slips.change.{edit.change}" for edit in edits} <= engine_messages().keys()


@settings(derandomize=True, max_examples=100)
@given(st.permutations(range(4)), st.lists(st.text("xyz", max_size=4), min_size=4), st.data())
def test_leaving_out_one_edit_keeps_the_others_in_their_places(order, words, data):
    start = {"f": "<0> <1> <2> <3> "}
    edits = []
    for number in order:
        at = edited(start, edits)["f"].index(f"<{number}>")
        edits.append(CodeEdit("f", (Splice(at, at + 3, words[number]),), "other", "name", 0))
    left_out = data.draw(st.integers(0, 3))
    wanted = "".join(f"<{n}> " if n == order[left_out] else f"{words[n]} " for n in range(4))
    assert edited(start, without(edits, left_out))["f"] == wanted
