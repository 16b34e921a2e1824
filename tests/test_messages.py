import msgspec

from grader.messages import Wording
from grader.results import Message, msg
from grader.settings import Text

TEXTS = {
    "outer": Text(en="See {what}: {values}", fr="Voir {what} : {values}"),
    "inner": Text(en="z"),
}


def test_a_message_inside_another_reads_the_same_after_storage():
    message = msg("outer", what=msg("inner"), values=[0.5, -1.0])
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(message), type=Message)
    assert Wording("en", TEXTS)(message) == Wording("en", TEXTS)(stored) == "See z: 0.5, −1"
    assert Wording("fr", TEXTS)(stored) == "Voir z : 0,5 ; −1"


def test_braces_in_an_argument_stay_text():
    assert Wording("en", TEXTS)("outer", what="{values}", values=1) == "See {values}: 1"
