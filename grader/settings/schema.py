"""Compares an author's tables with the type that they should have, and words every difference."""

import json
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, get_args, get_origin

import msgspec
from msgspec import inspect as types

from grader.messages import Text

Keys = tuple[str, ...]

DATE_EXAMPLE = "2027-03-01 23:59:00"
LONGEST_QUOTE = 40


class Fault(NamedTuple):
    keys: Keys
    """The way to the key that is wrong, or to the table that lacks one."""
    text: str
    quoting: str = ""
    """What stands on the very line, in a value of several."""


def conformed(tables: Any, kind: Any, keys: Keys = ()) -> tuple[Any, list[Fault]]:
    """The tables with each text in both languages, and all that keeps them from being a `kind`."""
    walk = _Walk(kind)
    return walk.value(tables, kind, keys), walk.faults


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest of the known words, or else with all of them."""
    known = list(known)
    if near := _nearest(word, known):
        return f"Did you mean `{near}`?"
    return f"Choose among {', '.join(known)}." if known else "There is none."


class _Walk:
    def __init__(self, root: Any) -> None:
        self.faults: list[Fault] = []
        self._root = root

    def value(self, value: Any, kind: Any, keys: Keys) -> Any:
        if _refusal(value, kind) is None:
            return value
        bare, before = _bare(kind), len(self.faults)
        origin, inner = get_origin(bare), get_args(bare)
        if bare is Text and isinstance(value, str):
            return {"en": value, "fr": value}
        if bare is Text and isinstance(value, dict) and isinstance(value.get("fr"), str):
            value = {"en": value["fr"]} | value
        if _is_table(bare) and isinstance(value, dict):
            value = self._table(value, bare, keys)
            if len(self.faults) == before and (why := _refusal(value, kind)):  # a rule of its own
                self.faults.append(Fault(keys, f"{why.partition(' - at `')[0]}."))
            return value
        if origin is dict and isinstance(value, dict):
            value = {key: self.value(each, inner[1], (*keys, key)) for key, each in value.items()}
        elif origin is tuple and isinstance(value, list) and _is_table(_bare(inner[0])):
            value = [self.value(each, inner[0], keys) for each in value]
        if len(self.faults) == before and _refusal(value, kind):
            wanted = f"{_named(keys)} should be {_described(types.type_info(kind))}"
            self.faults.append(Fault(keys, f"{wanted}, not {_quoted(value)}. {_like(keys, kind)}"))
        return value

    def _table(self, table: dict[str, Any], kind: Any, keys: Keys) -> dict[str, Any]:
        fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
        unknown = [key for key in table if key not in fields]
        for key in unknown if kind.__struct_config__.forbid_unknown_fields else ():
            advice = self._home_of(key) or did_you_mean(key, fields)
            self.faults.append(Fault((*keys, key), f"{_named(keys)} has no key `{key}`. {advice}"))
        misspelt = {_nearest(key, fields) for key in unknown}
        for key, field in fields.items():
            if field.required and key not in table and key not in misspelt:
                example = _like((*keys, key), field.type)
                self.faults.append(Fault(keys, f"{_named(keys)} needs `{key}`. {example}"))
        return {
            key: self.value(each, fields[key].type, (*keys, key)) if key in fields else each
            for key, each in table.items()
        }

    def _home_of(self, key: str) -> str:
        """TOML gives a key to the last [table] above it, which is easily not the one meant."""
        home = next((keys for keys, name in _all_keys(self._root, ()) if name == key), None)
        if home is None:
            return ""
        if home:
            return f"It belongs under [{'.'.join(home)}]."
        return "It belongs at the top of the file, above the first [table]."


def _refusal(value: Any, kind: Any) -> str | None:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        return str(error)
    return None


def _bare(kind: Any) -> Any:
    """Without its constraints, and without the None that TOML cannot write."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        first, *others = (each for each in get_args(kind) if each is not NoneType)
        return kind if others else _bare(first)
    return kind


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _all_keys(kind: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    """Each key with the way to its table, a table's own before those of the tables in it."""
    kind = _bare(kind)
    if get_origin(kind) is dict:
        yield from _all_keys(get_args(kind)[1], (*keys, "NAME"))
    elif _is_table(kind) and kind is not Text:
        fields = msgspec.structs.fields(kind)
        yield from ((keys, field.encode_name) for field in fields)
        for field in fields:
            yield from _all_keys(field.type, (*keys, field.encode_name))


def _nearest(word: str, known: Iterable[str]) -> str:
    spellings = {each.lower(): each for each in known}
    near = get_close_matches(word.lower(), spellings, 1, 0.7)
    return spellings[near[0]] if near else ""


def _named(keys: Keys) -> str:
    return f"`{'.'.join(keys)}`" if keys else "the file"


def _quoted(value: Any) -> str:
    text = "a table" if isinstance(value, Mapping) else _written(value)
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"


def _written(value: Any) -> str:
    if isinstance(value, str | bool | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _described(kind: types.Type) -> str:
    match kind:
        case types.Metadata():
            return _described(kind.type)
        case types.UnionType():
            possible = (each for each in kind.types if not isinstance(each, types.NoneType))
            return " or ".join(map(_described, possible))
        case types.LiteralType():
            return " or ".join(map(_written, kind.values))
        case types.BoolType():
            return "true or false"
        case types.IntType() | types.FloatType():
            bounds = {"from": kind.ge, "above": kind.gt, "up to": kind.le}.items()
            words = (f"{word} {bound:.10g}" for word, bound in bounds if bound is not None)
            noun = "a whole number" if isinstance(kind, types.IntType) else "a number"
            return " ".join([noun, *words])
        case types.DateTimeType():
            return "a date with its time, to the second"
        case types.VarTupleType():
            some = " that is not empty" if kind.min_length else ""
            return f"a list{some}, each item {_described(kind.item_type)}"
        case types.TupleType():
            return f"a list of {len(kind.item_types)}, each {_described(kind.item_types[0])}"
        case types.StructType() if kind.cls is Text:
            return "text in quotes"
        case types.DictType() if isinstance(kind.value_type, types.StrType):
            return "a table of texts"
        case types.DictType() | types.StructType():
            return "a table that is not empty" if getattr(kind, "min_length", 0) else "a table"
    return "text in quotes"


def _like(keys: Keys, kind: Any) -> str:
    if not keys:
        return ""
    return f"For example: {keys[-1]} = {_example(types.type_info(kind))}"


def _example(kind: types.Type) -> str:
    """A value in TOML. A type gives its own as `Meta(examples=[…])`."""
    match kind:
        case types.Metadata():
            own = (kind.extra_json_schema or {}).get("examples")
            return str(own[0]) if own else _example(kind.type)
        case types.UnionType():
            return _example(kind.types[0])
        case types.LiteralType():
            return _written(kind.values[0])
        case types.BoolType():
            return "false"
        case types.IntType() | types.FloatType():
            return f"{min(10, kind.le or 10):g}"
        case types.DateTimeType():
            return DATE_EXAMPLE
        case types.VarTupleType():
            return f"[{_example(kind.item_type)}]"
        case types.TupleType():
            return f"[{', '.join(map(_example, kind.item_types))}]"
        case types.DictType():
            return f"{{ NAME = {_example(kind.value_type)} }}"
        case types.StructType() if kind.cls is not Text:
            fields = [field for field in kind.fields if field.required] or kind.fields[:1]
            return f"{{ {', '.join(f'{f.encode_name} = {_example(f.type)}' for f in fields)} }}"
    return '"…"'
