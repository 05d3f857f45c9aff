"""YAML as study files use it: plain values, stated limits, and no silent surprises."""

import re
from typing import Any

import yaml

from foldwise.errors import StudyError
from foldwise.settings import limits


class _Loader(yaml.SafeLoader):
    """Unlike YAML 1.1, reads `no`, `01` and `2024-01-31` as text and `1e-3` as a number, and refuses doubled keys."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(None, None, f"the key '{key.value}' is given twice", key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"0|-?[1-9][0-9]{0,99}",
    "float": r"-?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|-?[0-9]+[eE][-+]?[0-9]+",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def parse(content: bytes, origin: str) -> Any:
    try:
        _check_size(content, origin)
        return yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        advice = "Indent with spaces, and write each setting as `key: value`; quote text that holds `:`, `#` or `*`."
        raise StudyError(f"{origin}{line}: this is not valid YAML: {error.problem}. {advice}") from None
    except yaml.YAMLError as error:
        raise StudyError(f"{origin} is not UTF-8 text ({str(error).splitlines()[0]}). Save it as UTF-8.") from None


def _check_size(content: bytes, origin: str) -> None:
    """Count the values as if aliases were written out, without writing them out."""
    total = 0
    sizes: dict[str | None, int] = {}
    unfinished: list[tuple[str | None, int]] = []
    for event in yaml.parse(content, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            sizes[event.anchor] = limits.YAML_NODES  # an alias inside its own anchor never ends
            unfinished.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = unfinished.pop()
            sizes[anchor] = total - before
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unfinished) > limits.YAML_DEPTH:
            raise StudyError(f"{origin} nests deeper than the limit of {limits.YAML_DEPTH} levels. Flatten it.")
        if total > limits.YAML_NODES:
            raise StudyError(
                f"{origin} holds more than the limit of {limits.YAML_NODES:,} values once its aliases are written "
                "out. Use fewer aliases, or split the study."
            )
