"""Checks on parameters and their files, in which ROS would ignore a mistake or not explain it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from vln_robot.core.errors import InputError
from vln_robot.core.files import reading
from vln_robot.core.resources import resource
from vln_robot.core.spelling import nearest

NODES = ("navigator", "drive", "calibration", "sim", "action_server")
MISSPELT = 0.75  # a name that is this like one of ours is taken to have meant it
_KEY = "ros__parameters"
_FORM = f"expected `/**:`, under it `{_KEY}:`, and under that `name: value`"
_ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides")
_ODD_SPACE = re.compile(r"[^\S \t\r\n]|[\u200b\ufeff]")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ROS reads with libyaml, too


@dataclass(frozen=True)
class ParameterFile:
    path: Path
    sections: dict[str, set[str]]  # each node's name or pattern, and its parameters' names

    @classmethod
    def read(cls, path: Path) -> ParameterFile:
        with reading(path, "a parameter file"):
            data = path.read_bytes()
        sections: dict[str, set[str]] = {}
        try:
            root = _composed(data)
            if not isinstance(root, yaml.MappingNode) or not root.value:
                _refuse_odd_spaces(root)
                raise InputError(f"it has no parameters: {_FORM}")
            for keys, line in list(_leaves(root, ())):
                if _KEY not in keys[1:-1]:
                    raise InputError(f"line {line}: `{keys[-1]}` is out of place: {_FORM}")
                split = keys.index(_KEY, 1)
                node = "/" + "/".join(key.strip("/") for key in keys[:split])
                sections.setdefault(node, set()).add(".".join(keys[split + 1 :]))
        except (InputError, RecursionError) as error:
            raise InputError(f"cannot use {path}: {error}") from error
        return cls(path, sections)

    @property
    def serves_others(self) -> bool:
        return any(_last(node) not in (*NODES, "*", "**") for node in self.sections)


def known_parameters() -> set[str]:
    return ParameterFile.read(resource("config", "nodes.yaml")).sections["/**"]


def check_parameters(
    node: str, given: Collection[str], undeclared: Collection[str], files: Sequence[ParameterFile]
) -> None:
    """`node` is a full name. `given` are the names that ROS found for it.

    A name of any of our nodes is accepted. So is a strange one under a wildcard, in a file that
    also has sections for other people's nodes, unless it looks like one of ours.
    """
    known = known_parameters() | {"use_sim_time"}
    for name in undeclared:
        if name in known or name.partition(".")[0] in _ROS_OWN:
            continue
        theirs = any(
            file.serves_others and name in names and "*" in _last(section)
            for file in files
            for section, names in file.sections.items()
        )
        if not theirs or nearest(name, known, MISSPELT):
            raise InputError(
                f"there is no parameter {name!r}; the nearest is {nearest(name, known)!r}. "
                "If it is for another node, put it under that node's name"
            )
    for file in files:
        for section, names in file.sections.items():
            lost = (names & known) - {*given, *_ROS_OWN}
            if lost and _is_meant_for(section, node):
                raise InputError(
                    f"in {file.path}, `{section}` doesn't name the node {node}, so its "
                    f"{min(lost)} would be ignored: write `/**/{_last(node)}:` or `/**:`"
                )


def _is_meant_for(section: str, node: str) -> bool:
    """Whether it is the node's name misspelt, or without the namespace that the node is in."""
    namespace = section.rpartition("/")[0]
    ours = namespace in ("", "/**", node.rpartition("/")[0])
    return ours and nearest(_last(section), {*NODES, _last(node)}, MISSPELT) == _last(node)


def _last(name: str) -> str:
    return name.rpartition("/")[2]


def _composed(data: bytes) -> yaml.Node | None:
    try:
        return yaml.compose(data, _LOADER)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        lines = data.decode("utf-8-sig", "replace").split("\n")[: number + 1]
        for index, line in enumerate(lines):
            _refuse_odd_space(line.partition("#")[0], index + 1)
        if "\t" in lines[-1]:
            raise InputError(f"line {number + 1} has a tab: indent with spaces") from error
        raise InputError(
            f"line {number + 1}, {lines[-1].strip()[:60]!r}: {error.problem}"
        ) from error
    except yaml.YAMLError as error:
        raise InputError(f"it isn't UTF-8 text: {str(error).splitlines()[0]}") from error


def _leaves(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], int]]:
    """The keys that lead to each value, and its line."""
    seen: set[str] = set()
    for key, value in node.value:
        _refuse_odd_spaces(key, value)
        name, line = str(key.value), key.start_mark.line + 1
        if isinstance(value, yaml.MappingNode):
            yield from _leaves(value, (*keys, name))
        elif value.value == "" and not value.style:
            raise InputError(f"line {line}: `{name}` has no value: give one, or delete the line")
        elif name in seen:
            raise InputError(f"line {line}: `{name}` is given twice: delete one")
        else:
            seen.add(name)
            yield (*keys, name), line


def _refuse_odd_spaces(*nodes: yaml.Node | None) -> None:
    for node in nodes:
        if isinstance(node, yaml.ScalarNode) and not node.style:
            _refuse_odd_space(node.value, node.start_mark.line + 1)


def _refuse_odd_space(text: str, line: int) -> None:
    if found := _ODD_SPACE.search(text):
        kind = "a no-break space" if found[0] == "\xa0" else f"the invisible {found[0]!a}"
        raise InputError(f"line {line} has {kind}, as text from a web page does: retype it")
