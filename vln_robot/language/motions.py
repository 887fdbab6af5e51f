"""Reading a clause such as "back up 30 cm" as commands. Every word in it must be accounted for."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

from vln_robot.core.action import STEP_M, TURN_RAD
from vln_robot.core.command import Move, Turn
from vln_robot.language.lexicon import any_of
from vln_robot.language.numbers import NUMBER

UNSTATED_M = 0.5  # for "go forward"
_METRES = {
    "m met(?:er|re)s? mtrs?": 1.0,
    "cms? centimet(?:er|re)s?": 0.01,
    "mm millimet(?:er|re)s?": 0.001,
    "km kilomet(?:er|re)s?": 1000.0,
    "ft foot feet": 0.3048,
    "inch inches in$ in(?=_(?:for|back|ahead))": 0.0254,
    "yds? yards?": 0.9144,
    "miles?": 1609.344,
    "steps? paces?": STEP_M,
}
_RADIANS = {
    "deg degs degrees?": math.radians(1),
    "rads? radians?": 1.0,
    "circles? revolutions? rotations? spins?": math.tau,
}
_SIZES = {unit: ("distance", size) for unit, size in _METRES.items()}
_SIZES |= {unit: ("angle", size) for unit, size in _RADIANS.items()}
_WHOLE_TURN = "(?:full|complete|whole)_(?:turn|circle|rotation|revolution|spin)"
# Phrases, with the part of a motion that each fills and its value. The first that fits is taken.
_PHRASES: list[tuple[str, str, float | str]] = [
    ("a_right_angle", "angle", math.pi / 2),
    (_WHOLE_TURN, "angle", math.tau),
    ("u_?turn about_(?:face|turn) (?:other|opposite)_(?:way|direction) 180$", "angle", math.pi),
    ("half_?way_a?round all_the_way_a?round behind_you", "angle", math.pi),
    ("left leftwards? anti_?clockwise counter_?clockwise ccw", "side", 1),
    ("right rightwards? clockwise cw", "side", -1),
    ("forwards? fwd ahead straight onwards? front forth advance up(?=_[\\d.]+_[cmfi])", "way", 1),
    ("back_(?:up|off|away) backup backwards? reverse retreat back", "way", -1),
    ("around round", "around", 1),
    ("turn rotate pivot swivel swing veer bear face look hang", "verb", "turn"),
    ("spin twirl pirouette", "verb", "spin"),
    (
        "go move drive walk head roll travel proceed continue come scoot creep crawl shift "
        "slide run",
        "verb",
        "move",
    ),
    ("step inch edge nudge", "verb", "nudge"),
    ("slightly slight little_bit little bit tad touch smidge tiny_bit hair small", "small", 1),
    ("once", "times", 1),
    ("twice", "times", 2),
    (
        "on_the_spot in_place where_you_are take make do perform execute to towards? the your an? "
        "by for of about roughly approximately approx exactly precisely just only another more "
        "further hand side sharp sharply hard slowly quickly carefully gently very directly dead "
        "yourself through in over completely fully direction or_so line again",
        "",
        0,
    ),
]
_PATTERNS = [(re.compile(any_of(words)), part, value) for words, part, value in _PHRASES]
_UNITS = [(re.compile(any_of(unit)), *size) for unit, size in _SIZES.items()]
_COUNT = re.compile(rf"({NUMBER}|an?)(?: (?:more|full|whole|complete|small|little))?(?: |$)")
_AMOUNT_ALONE = re.compile(rf"{NUMBER}(?: (?!turn|circle)\w+)?")  # "30 cm" orders nothing
_MULTIPLE = re.compile(r"(times|turns?)\b")


@dataclass(frozen=True)
class Motions:
    commands: tuple[Move | Turn, ...]
    bare: bool  # only a direction, such as "right", which people also say without meaning it


_Parts = dict[str, float | str]


def read_motions(clause: str) -> Motions | None:
    """None unless the whole clause is motions. Numbers must be in digits."""
    if _AMOUNT_ALONE.fullmatch(clause):
        return None
    groups: list[_Parts] = [{}]
    clause = re.sub(r"\b(left|right|degrees?) (?:hand )?turn$", r"\1 turning", clause)
    while clause:
        if not (found := _next_part(clause, groups[-1])):
            return None
        part, value, length = found
        clause = clause[length:].lstrip()
        if part:
            _add(groups, part, value)
    commands = [_commands(group) for group in groups]
    if not all(commands):
        return None
    bare = all(group.keys() <= {"side", "way", "around"} for group in groups)
    return Motions(tuple(command for some in commands for command in some), bare)


def _next_part(text: str, group: _Parts) -> tuple[str, float | str, int] | None:
    """What the text begins with, its value, and its length."""
    if text == "turning" and group:
        return "", 0, len(text)
    if count := _COUNT.match(text):
        spelt = count[1].startswith("a")
        number = 1.0 if spelt else float(count[1])
        for unit, part, size in _UNITS:
            if match := unit.match(text, count.end()):
                return part, number * size, match.end()
        if not spelt and (match := _MULTIPLE.match(text, count.end())):
            times = match[1] == "times"
            return (
                ("times", number, match.end())
                if times
                else ("angle", number * math.tau, match.end())
            )
        if not spelt:
            return "number", number, count.end()
    matches = ((pattern.match(text), part, value) for pattern, part, value in _PATTERNS)
    return next(((part, value, match.end()) for match, part, value in matches if match), None)


def _add(groups: list[_Parts], part: str, value: float | str) -> None:
    """A part that the last motion can't take begins the next, as in "forward 1 m left 90"."""
    group = groups[-1]
    if part in ("way", "small") and group.get(part) == value:  # straight ahead
        return
    if part == "distance" and next(reversed(group), "") == "distance":  # 5 feet 6 inches
        group[part] = float(group[part]) + float(value)
        return
    turns = group.get("verb") in ("turn", "spin") or group.keys() & {"angle", "around"}
    if (
        part in group
        or (part == "verb" and group.keys() & {"side", "way"})
        or (part in ("side", "angle") and "way" in group and not turns)
        or (part in ("way", "distance") and turns and len(group) > 1)
        or (part == "way" and "side" in group)
    ):
        groups.append({})
    groups[-1][part] = value


def _commands(group: _Parts) -> list[Move | Turn]:
    """Empty if the parts make no sense together."""
    verb = group.get("verb")
    numbers = {part: float(value) for part, value in group.items() if part != "verb"}
    if verb == "nudge":
        verb, numbers["small"] = "move", 1
    times = numbers.pop("times", 1.0)
    if verb in ("turn", "spin") or "angle" in numbers or not numbers.keys() & {"way", "distance"}:
        angle_rad = _angle_rad(verb, numbers)
        if angle_rad and verb == "move" and "small" in numbers:  # move left a bit
            return [Turn(math.copysign(math.pi / 2, angle_rad)), Move(STEP_M)]
        return [Turn(times * angle_rad)] if angle_rad and times else []
    if "number" in numbers:  # in no unit
        return []
    distance_m = numbers.get("distance", STEP_M if "small" in numbers else UNSTATED_M)
    if "way" in numbers and distance_m < 0:
        distance_m, numbers["way"] = -distance_m, -1
    if "around" in numbers and "distance" not in numbers:
        return []
    move = Move(round(times * distance_m * numbers.get("way", 1), 6))
    if not (verb or numbers.keys() & {"way", "side"}) and "distance" not in numbers:
        return []
    return [Turn(numbers["side"] * math.pi / 2), move] if "side" in numbers else [move]


def _angle_rad(verb: float | str | None, numbers: dict[str, float]) -> float:
    """0 if there is none."""
    if "distance" in numbers or numbers.get("way", -1) > 0 or {"angle", "number"} <= numbers.keys():
        return 0.0
    side = numbers.get("side", 1.0)
    if "angle" in numbers:
        return side * numbers["angle"]
    if "number" in numbers:  # degrees, unless it may as well be a distance
        meant = verb in ("turn", "spin") or "side" in numbers or numbers["number"] in (180, 360)
        return (
            side * math.radians(numbers["number"]) if meant and abs(numbers["number"]) >= 5 else 0.0
        )
    if verb == "spin" and ("around" in numbers or "side" not in numbers):
        return side * math.tau
    if numbers.keys() & {"around", "way"}:
        return side * math.pi if verb == "turn" else 0.0
    if "side" not in numbers:
        return 0.0
    return side * (TURN_RAD if "small" in numbers else math.pi / 2)
