"""A single order that isn't meant to be carried out now: a question, an idiom or a condition.

Among the several orders of a route, the same words are usually meant as they stand.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from vln_robot.language import lexicon as en
from vln_robot.language.roles import Phrase, Role

# "Can you go up stairs?" is about stairs at large, and "can you go up the stairs?" about these.
_ABILITY = re.compile(
    rf"\b(?:can|could|will|would) (?:you|u) (?!.*\b(?:{en.PARTICULAR}|{en.SIDE}|\d))"
    rf".*\b(?!(?:up|down)stairs|outside|(?:in|out)doors){en.LANDMARK}"
)
_FIGURATIVE = re.compile(rf"\b(?:{en.IMPASSABLE}|{en.IDIOM})$")
_MOVES_A_THING = re.compile(
    rf"(?:walk|pass|drive|roll|run) {en.DETERMINER} (?!{en.LANDMARK}|length|rest|way|distance)\w+ "
    r"(?:a?round|across|over|to|into|down|up|through)\b"
)
_CONDITION = re.compile(
    r"\b(?:if|unless|provided|as long as|in case) (?!you (?:can|could|would|will|please|do not))"
    r"(?!possible|that is (?:ok|all ?right)|it is (?:ok|all ?right|not too|no trouble))\w"
    rf"|^should {en.DETERMINER}|^(?:when|once|as soon as) (?:the|an?|my) (?!.*{en.LANDMARK})"
)
_SUPPOSED = re.compile(
    r"\b(?:in theory|theoretically|hypothetically|(?<!if )you (?:might|would|used to))\b"
)
_REPORTED = re.compile(r"\b(?:said|says|reads|wrote)\b")
_TIME = re.compile(rf"\b{en.TIME_OF_DAY}")


def objection(order: Phrase, found: Sequence[Phrase]) -> str:
    """Why the only order among these phrases is refused; empty if it isn't."""
    typed = " , ".join(one.clause.typed for one in found if one.role != Role.REMARK)
    if order.role == Role.LEG and _ABILITY.search(order.clause.typed):
        return "that asks what the robot can do"
    if _FIGURATIVE.search(order.clause.text):
        return "that is a figure of speech, or no way that a robot can go"
    if _MOVES_A_THING.match(order.clause.text):
        return "the robot can only drive"
    if any(_CONDITION.search(one.clause.typed) for one in found) and order.role != Role.SEARCH:
        return "the robot can't check a condition"
    if _TIME.search(typed):
        return "the robot can't act at a later time"
    hearsay = (one.clause.text for one in found if one.role == Role.HEARSAY)
    if _SUPPOSED.search(order.clause.text) or any(map(_REPORTED.search, hearsay)):
        return "that only talks about moving"
    return ""
