"""What each clause of a request does: order a movement, ask for a halt, forbid, or only remark."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from vln_robot.language import lexicon as en
from vln_robot.language.motions import Motions, read_motions
from vln_robot.language.sentences import Clause


class Role(Enum):
    PADDING = auto()  # "please"
    HALT = auto()  # "stop", "don't move"
    FORBIDDEN = auto()  # "don't go into the kitchen"
    MOTION = auto()  # "turn left"
    LEG = auto()  # "walk past the sofa"
    DESTINATION = auto()  # "go to the kitchen"
    SEARCH = auto()  # "find the fridge"
    MEMORY = auto()  # "go back", "remember this as the dock"
    ENDING = auto()  # "stop by the sofa"
    CHORE = auto()  # "bring me a beer"
    MINOR_CHORE = auto()  # "open the door"
    HEARSAY = auto()  # a question, a story or a quotation, whatever orders are in it
    REMARK = auto()  # "the door is open"
    UNCLEAR = auto()


class Phrase(NamedTuple):
    role: Role
    clause: Clause
    motions: Motions | None = None


_FEW = r"(?:\w+ ){0,4}?"
_ADVERBS = rf"(?:{en.ADVERB} ){{0,4}}"
_QUESTION, _HALT = re.compile(en.QUESTION), re.compile(en.HALT)
_CHORE = re.compile(
    rf"(?:go |come )?{en.CHORE}|.* to (?:bring(?! you)|fetch|get me|pick up|clean)\b"
)
_MINOR_CHORE = re.compile(rf"(?:go )?{en.MINOR_CHORE}")
_STORY = re.compile(
    rf"(?:^| ){en.SUBJECT} {_FEW}{en.VERB_IN_ANY_TENSE}|(?:^| )(?<!that ){en.SPEECH}"
    r"|^(?:the \w+|it|you) (?:\w+ )?(?:went|walked|turned|drove|goes|walks|likes|used to|always)\b"
)
_KEEP_OUT = tuple(
    f"{verb} {way}" for verb in ("stay", "keep") for way in ("out", "away", "off", "clear")
)
_NEGATED = re.compile(rf"(?:^| ){en.NEGATION}|^(?:{'|'.join(_KEEP_OUT)}|skip)\b")
_NEGATED_HALT = re.compile(
    r"(?:.* )?(?:not|never) (?:you )?(?:dare |want you to |need you to )?"
    r"(?:move|go|drive|budge|continue|proceed|keep going|do (?:that|it|anything)|take another step)"
    r"(?: (?:any ?where|any ?more|any (?:further|farther|closer)|further|at all|yet|a muscle"
    r"|an inch|on|from (?:there|here|that spot)|until .*|for .*))*$|(?:no )*(?:no no|do not)$"
    r"|(?:do not|never) (?:move|go|drive|turn) \w+ any ?(?:more|further|farther)$"
)
_DANGLING_NEGATION = re.compile(r"\b(?:not|never|ever|circumstances|following|this)$")
_ENDING = re.compile(
    rf"(?:go )?(?:stop|wait|stand|halt|pause|park|remain|stay|end|finish(?! \w+ing))"
    r" (?:.* )?"
    rf"(?:{en.LANDMARK}|{en.PLACE_PREPOSITION} the (?!spot|moment|double))"
    r"|.* is where (?:you|i want you)\b(?! (?:are|were|begin|start|left|went))"
)
_MEMORY = re.compile(
    r"(?:go|come|head|drive|get|return) back(?: again| home| here| there)?$|return$|dock\b"
    r"|(?:go|come|head|drive|return) (?:back )?(?:home|where|to where)\b|retrace your steps"
    r"|(?:go )?(?:re)?charge(?: yourself| up| your batter\w+)?$|go dock\b"
    r"|(?:remember|memori[sz]e|save|mark|store|label|name|call|note|record|set) "
    r"(?:this|here|where|the current|current|your (?:current )?(?:position|location))\b"
    r"|forget (?!it|that$|about it|everything i)\w"
    rf"|this (?:\w+ )?is (?:the|my|your) {_FEW}{en.LANDMARK}$"
)
_SEARCH = re.compile(
    r"(?:go |help me |see if you can )?(?:find(?! your way)|locate|look (?:around )?for"
    rf"|search {_FEW}for|seek(?: out)?|hunt (?:for|down)|track down|show me|visit) (?P<place>.+)"
)
_DESTINATION = re.compile(
    rf"(?:(?:{en.TRAVEL}|(?:take|lead|guide|escort|walk|bring|get|drive|meet) (?:me|us|yourself)"
    r"|i (?:want|need|would like) you|report|park|off)"
    r"(?: (?:back|over|on|directly|yourself|all the way|straight(?= to)))* "
    r"(?:to|into|in|towards?|inside|near|next to|adjacent to|beside|at)"
    r"|(?:head|make|aim) for|enter|approach|reach|to) (?P<place>.+)"
)
_PLACE = re.compile(rf"(?:(?:the|my) )?(?:\w+ )?{en.LANDMARK}$")
_LEG = re.compile(
    rf"(?:{en.TRAVEL}|{en.STEER}|back up) {_ADVERBS}"
    rf"(?:{en.DIRECTION}|{en.PATH_PREPOSITION}|[\d.]+ |a step|the (?:length|corner|way|rest))"
    rf"|{en.TRAVERSE} (?!me\b|us\b|.* (?:open|closed|shut|on|off|alone|unlocked)$)"
    rf"{_FEW}{en.LANDMARK}"
    rf"|(?:take|make|hang|do|use) (?!.* (?:off|away|apart)$){_FEW}"
    rf"(?:{en.SIDE}|turn\b|{en.PASSAGE})"
    r"|put the .* (?:behind you|your (?:left|right|back))"
    r"|take the (?:first|second|third|next|last)\b|(?:follow|pass|cross|finish \w+ing)\b.* the \w"
    rf"|keep the {_FEW}(?:on|to) your {en.SIDE}|(?:exit|leave|enter)$|turn (?:so|your back|away)\b"
)
_VERBLESS_LEG = re.compile(
    rf"(?!.* (?:is|are|was|were)\b)(?:an? |another )?{_ADVERBS}(?:(?:{en.DIRECTION} )?"
    r"(?:through|past|down|up|along|across|out|into|around|round|between)\b"
    rf"|{en.DIRECTION} (?:again )?(?:at|after|before|by|to|towards?)\b"
    rf"|(?:the )?(?:first|second|third|next|last) {_FEW}{en.SIDE})"
)
# "With the bed behind you walk to the door": a setting, and then the order.
_SETTING = re.compile(
    r"(?:with|from|at|once|after|when|as|upon|before|in|inside|on|facing|standing|starting|start"
    r"|begin|looking|keeping|leaving|exiting|passing|walking|going|stepping|turning|entering"
    r"|there|you are|if you)\b"
    rf"(?: \w+)+? (?={en.VERB})"
)


def phrases(sentence: Sequence[Clause]) -> Iterator[Phrase]:
    """A question or a story holds for the rest of its sentence, and "don't" does across "and"."""
    lists_choices = any(re.search(r"\bn?or\b", clause.text) for clause in sentence[1:])
    held: Role | None = None
    before = Role.PADDING
    for clause in sentence:
        if clause.joint.endswith("but") and held == Role.FORBIDDEN:
            held = None
        phrase = _phrase(clause)
        if is_dangling(clause) and clause is not sentence[-1]:
            phrase = Phrase(Role.FORBIDDEN, clause)
        if phrase.role in (Role.PADDING, Role.HALT):
            pass
        elif held:
            phrase = Phrase(held, clause)
        elif before == Role.FORBIDDEN and clause.joint in ("and", "then", "and then"):
            phrase = Phrase(Role.FORBIDDEN, clause)
        before = phrase.role
        if phrase.role == Role.HALT and _NEGATED.search(clause.text):
            before = Role.FORBIDDEN
        if before == Role.FORBIDDEN and (lists_choices or is_dangling(clause)):
            held = Role.FORBIDDEN
        elif before == Role.HEARSAY or (before == Role.HALT and _STORY.search(clause.text)):
            held = Role.HEARSAY
        yield phrase


def is_dangling(clause: Clause) -> bool:
    """Whether it is a negation of what follows, as in "do not, ever, go left"."""
    return bool(_NEGATED.search(clause.text) and _DANGLING_NEGATION.search(clause.text))


def _phrase(clause: Clause) -> Phrase:
    text = clause.text
    if text in ("", "no", "nope"):
        return Phrase(Role.PADDING, clause)
    if not _MEMORY.match(text) and (motions := read_motions(text)) and text != "go ahead":
        return Phrase(Role.MOTION, clause, motions)
    return Phrase(_role(text), clause)


def _role(text: str) -> Role:
    negation, verb = _NEGATED.search(text), re.search(rf"\b{en.VERB}", text)
    if _NEGATED_HALT.match(text):
        return Role.HALT
    if _ENDING.match(text) and not (_STORY.search(text) or text.startswith(_KEEP_OUT)):
        return Role.ENDING
    if _HALT.match(re.sub(r"^(?:no )+(?=stop|wait|halt)", "", text)) and not text.startswith(
        _KEEP_OUT
    ):
        return Role.HALT
    if _QUESTION.match(text):
        return Role.HEARSAY
    if negation and not (verb and verb.start() < negation.start()):
        return Role.FORBIDDEN
    if order := _order(text):
        return order
    if _STORY.search(text):
        return Role.HEARSAY
    if any(_LEG.match(text, verb.start()) for verb in _verbs_after_a_setting(text)):
        return Role.LEG
    if _VERBLESS_LEG.match(text):
        return Role.LEG
    states = re.search(r"\b(?:is|are|am|was|were|will|has|have|s)\b|^(?:you|i|it)\b", text)
    return Role.REMARK if states and not (verb and verb.start() == 0) else Role.UNCLEAR


def _order(text: str) -> Role | None:
    if _MEMORY.match(text):
        return Role.MEMORY
    destination = _DESTINATION.match(text)
    if _CHORE.match(text) and not (destination and text.startswith("bring")):
        return Role.CHORE
    if found := _SEARCH.match(text) or destination:
        place = found["place"]
        if re.search(rf"\b{en.NO_PLACE}", place) and not re.search(rf"\b{en.LANDMARK}", place):
            return Role.UNCLEAR
        if found is not destination:
            return Role.SEARCH
        if not re.search(rf"\b{en.PATH_WORD}", place):
            return Role.DESTINATION
    if _LEG.match(text):
        return Role.LEG
    return Role.MINOR_CHORE if _MINOR_CHORE.match(text) else None


def _verbs_after_a_setting(text: str) -> Iterator[re.Match[str]]:
    if setting := _SETTING.match(text):
        yield from re.compile(rf"\b{en.VERB}").finditer(text, setting.end())


def is_a_place(clause: Clause) -> bool:
    """Whether it only names one, as "the kitchen" does and "can you handle stairs" doesn't."""
    return bool(_PLACE.match(clause.text) and not _QUESTION.match(clause.typed))
