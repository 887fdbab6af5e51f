"""Sorting a request by what it asks of the robot. What isn't clearly an order is refused."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from vln_robot.core.command import Move, Turn
from vln_robot.core.errors import InputError
from vln_robot.language import lexicon as en
from vln_robot.language.instruction import MAX_CHARACTERS, MAX_WORDINGS
from vln_robot.language.lone_order import objection
from vln_robot.language.roles import Phrase, Role, is_a_place, is_dangling, phrases
from vln_robot.language.sentences import sentences

Kind = Literal["stop", "motion", "goal", "route"]
ABILITIES = (
    'it takes, in English, a route ("leave the room, turn left and stop by the sofa"), '
    'a motion ("go forward 2 metres", "turn around") or "stop"'
)
MOST_CLAUSES = 100
_MOVING = {Role.MOTION, Role.LEG, Role.DESTINATION, Role.SEARCH, Role.MEMORY}
_LANDMARK, _LATER = re.compile(rf"\b{en.LANDMARK}"), re.compile(rf"\b{en.LATER}")
_SOMETHING_ON_THE_WAY = re.compile(
    rf"\b(?:{en.PATH_PREPOSITION}|of|reach|see|pass) (?:the|an?) \w"
    r"|^(?:go|step|walk|head) (?:in|inside|out)$"
)
_PASSING = re.compile(
    r"(?:walk|drive|head|go|move|proceed) (?:\w+ )?(?:past|around|round|along|towards?|behind) the "
    rf"(?!.*{en.NO_PLACE})"
)
_VERB = re.compile(rf"\b{en.VERB}")
_TURNING = re.compile(rf"\b(?:first|second|third|next|last) {en.SIDE}")
_RETRACTION = re.compile(rf"\b{en.RETRACTION}")


@dataclass(frozen=True)
class Request:
    kind: Kind
    commands: tuple[Move | Turn, ...] = ()  # of a motion


class _NotUnderstoodError(InputError):
    def __init__(self) -> None:
        super().__init__(f"the robot didn't understand that as somewhere to go: {ABILITIES}")


def understand(instruction: str | Sequence[str]) -> Request:
    """Takes a text, or several wordings of one request. Raises `InputError` to refuse it."""
    wordings = [instruction] if isinstance(instruction, str) else instruction
    texts = isinstance(wordings, Sequence) and all(isinstance(text, str) for text in wordings)
    if not (texts and 1 <= len(wordings) <= MAX_WORDINGS):
        raise InputError(f"a request is a text, or a list of 1 to {MAX_WORDINGS} wordings")
    verdicts = list(map(_verdict, wordings))
    requests = {one for one in verdicts if isinstance(one, Request)}
    if Request("stop") in requests:
        return Request("stop")
    refusals = [one for one in verdicts if isinstance(one, InputError)]
    firm = [one for one in refusals if not isinstance(one, _NotUnderstoodError)]
    if Request("route") in requests and not firm:  # the model may make more of the others than we
        return Request("route")
    if refusals:
        raise InputError(str((firm or refusals)[0]))
    if len(requests) > 1:
        raise InputError("the wordings ask for different things: give wordings of one route")
    return requests.pop()


def asks_to_stop(text: str) -> bool:
    return _verdict(text) == Request("stop")


def first_route(wordings: Sequence[str]) -> str:
    """The first wording that describes the way, as some name only the goal; else the first."""
    return next((text for text in wordings if _verdict(text) == Request("route")), wordings[0])


@lru_cache(MAX_WORDINGS)  # the mission, `auto` and the policy that it chooses each ask
def _verdict(text: str) -> Request | InputError:
    try:
        return _sort(text)
    except InputError as error:
        return error.with_traceback(None)


def _phrases(text: str) -> list[Phrase]:
    found: list[Phrase] = []
    parts = sentences(text)
    if sum(map(len, parts)) > MOST_CLAUSES:
        raise InputError(f"the instruction has over {MOST_CLAUSES} clauses: send it in parts")
    for sentence in parts:
        # "Do not. Go left." still forbids it.
        carried = [found.pop().clause] if found and is_dangling(found[-1].clause) else []
        found += phrases([*carried, *sentence])
    return found


def _sort(text: str) -> Request:
    if not text.strip():
        raise InputError("the instruction is empty: say where to go")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the instruction is over {MAX_CHARACTERS} characters long: send it in parts"
        )
    found = _phrases(text)
    if _is_stop(found):
        return Request("stop")
    if {one.clause.text for one in found} <= {"right", ""} and not _only_right(found):
        raise _NotUnderstoodError  # "okay, right"
    found = [one for one in found if one.role != Role.PADDING]
    try:
        return _order(found)
    except InputError:
        if found and found[0].role == Role.HALT:  # whatever else it says
            return Request("stop")
        raise


def _only_right(found: Sequence[Phrase]) -> bool:
    return all(set(one.clause.typed.split()) <= {"right", "please"} for one in found)


def _order(found: list[Phrase]) -> Request:
    if len(found) > 1 and found[0].clause.text == "right" and not _is_bare(found[1]):
        del found[0]  # as in "Right, turn left"
    roles = {one.role for one in found}
    moving = [one for one in found if one.role in _MOVING]
    if Role.CHORE in roles or (
        Role.MINOR_CHORE in roles and len(moving) < 2 and Role.LEG not in roles
    ):
        raise _refusal("the robot can only drive")
    if any(_LATER.search(one.clause.typed) for one in found if one.role != Role.REMARK) and moving:
        raise _refusal("the robot can't act at a later time")
    if len(moving) == 1 and (why := objection(moving[0], found)):
        raise _refusal(why)
    if _describes_the_way(found, moving):
        return Request("route")
    if _is_goal(found, moving):
        return Request("goal")
    if _is_route(found, moving):
        return Request("route")
    if commands := _commands(found):
        return Request("motion", commands)
    if Role.FORBIDDEN in roles and not moving:
        raise _refusal("that says what not to do, so the robot stays where it is")
    raise _NotUnderstoodError


def _refusal(why: str) -> InputError:
    return InputError(f"{why}: {ABILITIES}")


def _is_bare(phrase: Phrase) -> bool:
    return bool(phrase.motions and phrase.motions.bare)


def _is_stop(found: Sequence[Phrase]) -> bool:
    """A halt with no order to move, or one that takes such orders back."""
    orders = [k for k, one in enumerate(found) if one.role in _MOVING and not _is_bare(one)]
    rest = found[orders[-1] + 1 :] if orders else found
    halts = [
        one
        for one in rest
        if one.role == Role.HALT or (one.role == Role.ENDING and not _names_a_goal(one))
    ]
    if not orders:
        refusing = sum(one.clause.typed in ("no", "nope") for one in found)
        led_there = found and _is_bare(found[0]) and Role.ENDING in {one.role for one in found}
        return (bool(halts) and not led_there) or (refusing == len(found) > 0)
    objections = [one for one in rest if one.role in (Role.HALT, Role.PADDING, Role.FORBIDDEN)]
    return bool(_RETRACTION.search(" ".join(one.clause.typed for one in objections)))


def _names_a_goal(ending: Phrase) -> bool:
    """Such as "wait by the sofa". "Stop before the stairs" and "stay in the hall" are halts."""
    pattern = (
        rf"(?:go )?(?:stop|wait|stand|park) (?:right |just )?{en.PLACE_PREPOSITION} (?!.*\byou )"
    )
    return bool(re.match(pattern, ending.clause.text) and _LANDMARK.search(ending.clause.text))


def _is_goal(found: Sequence[Phrase], moving: Sequence[Phrase]) -> bool:
    roles = [one.role for one in moving]
    endings = [one for one in found if one.role == Role.ENDING]
    if not moving:
        named = len(found) == 1 and is_a_place(found[0].clause)
        return named or bool(endings and found[0] is endings[0])
    if Role.MEMORY in roles and Role.LEG not in roles and not endings:
        return True
    if Role.MOTION in roles or Role.LEG in roles:
        return False
    return Role.SEARCH in roles or len(roles) + len(endings) == 1


def _describes_the_way(found: Sequence[Phrase], moving: Sequence[Phrase]) -> bool:
    """A clear order, among several clauses about the building that are put in unusual words."""
    about = [one.role for one in found if _LANDMARK.search(one.clause.text)]
    ordered = any(one.role in (Role.MOTION, Role.LEG) and not _is_bare(one) for one in moving)
    return ordered and len(about) >= 2 and Role.UNCLEAR in about and Role.HEARSAY not in about


def _is_route(found: Sequence[Phrase], moving: Sequence[Phrase]) -> bool:
    """An order to move, and something in the building to tell the way by."""
    steps = [one for one in found if one.role in _MOVING | {Role.ENDING}]
    legs = [one.clause.text for one in steps if one.role != Role.MOTION]
    if not (moving and legs):
        return False
    halts = [one for one in found if one.role == Role.HALT]
    several = len(steps + halts) > 1
    if not several and len(found) > 1 and not _VERB.search(legs[0]):
        return False  # "Down the hall, a dog barked."
    if any(_LANDMARK.search(leg) or _TURNING.search(leg) or _PASSING.match(leg) for leg in legs):
        return True
    # Among several steps, a thing that we have no word for will do, or one that a remark names.
    remarks = [one.clause.text for one in found if one.role in (Role.REMARK, Role.UNCLEAR)]
    return several and (
        any(map(_SOMETHING_ON_THE_WAY.search, legs)) or any(map(_LANDMARK.search, remarks))
    )


def _commands(found: Sequence[Phrase]) -> tuple[Move | Turn, ...]:
    """Empty unless all that was asked is motions, so that none is done by halves."""
    motions = [one.motions for one in found if one.motions]
    harmless = {Role.MOTION, Role.HALT}
    if not all(one.bare for one in motions):
        harmless |= {Role.REMARK, Role.FORBIDDEN}
    if any(one.role not in harmless for one in found):
        return ()
    return tuple(command for one in motions for command in one.commands)
