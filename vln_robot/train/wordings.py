"""Fresh, roughened wordings of a route for each time that training sees it."""

from __future__ import annotations

from functools import lru_cache
from random import Random

from vln_robot.language.vocabulary import MAX_TOKENS, UNKNOWN, Vocabulary, tidy, tokenize
from vln_robot.sim.routes.itinerary import Itinerary
from vln_robot.sim.routes.route import Route
from vln_robot.sim.routes.wording import everyday_phrases as everyday
from vln_robot.sim.routes.wording.everyday import EverydaySpeaker
from vln_robot.sim.routes.wording.names import NAMES
from vln_robot.sim.routes.wording.phrases import ORDINALS
from vln_robot.sim.routes.wording.speaker import STYLES, WHOLE_ROUTE, Speaker, training_words
from vln_robot.train import casual
from vln_robot.train.config import WordsConfig
from vln_robot.train.naming import Naming

# People say these, but they tell the navigator nothing.
ASIDES = """
striped metal glass tiled brick big large little short wide narrow open nice old other same two some
its their my is are be should can will would there here this that very about slowly carefully floor
ceiling corner middle centre edge house area space meters feet steps seconds with for while but or
so if where which has have see notice before i we them they it's these those each both all another
any more many several three four five few double single square circular rectangular oval ornate
modern fancy huge leather marble stone wicker hardwood tile patterned decorative hanging sitting
standing located positioned leading facing directly completely immediately now soon still already
also only again finally eventually first then been being was were had does did doing get got getting
make makes need needs must may might want try sure able set pair row section portion part level way
direction point spot place position thing things item items object objects one ones sign statue
sculpture pillows towel towels lights chandelier fan fireplace wall walls furniture display case
top bottom up down over under above below off onto upon within throughout towards via as than too
not no never without yes well really quite rather almost nearly approximately exactly
""".split()
_TELLING = """
left right straight ahead forward around round back behind u-turn 180 last end opposite slight
slightly bit little bear veer angle diagonally sharp hard other way past pass passing about reverse
again before after between inside outside middle not don t skip ignore without away hook curl curve
bend bends jog short beyond
""".split()


def core_vocabulary() -> Vocabulary:
    """The words that training uses."""
    tables = [casual.PATTERNS, casual.FILLERS, everyday.PATTERNS, everyday.FILLERS]
    tables += [everyday.MORE_NAMES, everyday.COLOUR_NAMES]
    phrases = training_words(*(phrase for table in tables for phrase in table.values()))
    numbers = [*everyday.NUMBERS, *map(str, range(1, 11))]
    words = set(tokenize(tidy(" ".join([*phrases, *numbers, *ASIDES]))))
    listed = ["<pad>", "<unk>", *sorted(words)]
    return Vocabulary(listed, core=len(listed))


class Narrator:
    """Drops, swaps and adds minor words, so that meaning is read from the words that carry it."""

    def __init__(self, vocabulary: Vocabulary, config: WordsConfig) -> None:
        self.noise, self.casual = config.noise, config.casual
        self.naming = Naming(vocabulary)
        self._encode = lru_cache(maxsize=1 << 16)(vocabulary.encode)
        tables = [*NAMES.values(), *ORDINALS, *everyday.MORE_NAMES.values()]
        tables += everyday.COLOUR_NAMES.values()
        names = " ".join(c for table in tables for c in table.split("|") if c[0] != "~")
        self._telling = set(vocabulary.encode(f"{names} {' '.join(_TELLING)}"))
        self._telling -= set(vocabulary.encode("and of next"))
        self._asides = vocabulary.encode(" ".join(ASIDES))
        self._minor = [t for t in range(UNKNOWN + 1, len(vocabulary)) if t not in self._telling]

    def narrate(
        self, route: Route | Itinerary, count: int, rng: Random, *, mistaken: bool = False
    ) -> list[list[tuple[int, int]]]:
        """For each of `count` wordings, its tokens, each with the leg that it is about."""
        if isinstance(route, Itinerary):
            told = [EverydaySpeaker(rng, mistaken=mistaken).tell(route) for _ in range(count)]
            return [self._roughen(wording.pieces, rng) for wording in told]
        voices = [casual.CasualSpeaker if rng.random() < self.casual else Speaker for _ in STYLES]
        speakers = [voice(style, rng, False) for voice, style in zip(voices, STYLES, strict=True)]
        return [
            self._roughen(each.speak(route).pieces, rng) for each in rng.sample(speakers, count)
        ]

    def quote(self, wordings: list[str], count: int, rng: Random) -> list[list[tuple[int, int]]]:
        """As `narrate`, from wordings that are left as they are."""
        chosen = (rng.sample(wordings, len(wordings)) * count)[:count]
        return [
            [(token, WHOLE_ROUTE) for token in self._encode(text)[:MAX_TOKENS] or [UNKNOWN]]
            for text in chosen
        ]

    def _roughen(self, pieces: tuple[tuple[int, str], ...], rng: Random) -> list[tuple[int, int]]:
        noise = self.noise * max(0, rng.uniform(-0.3, 1))
        result = []
        for leg, text in pieces:
            clause = []
            for token in self._encode(text):
                if rng.random() < noise / 2:
                    clause.append(
                        rng.choice((UNKNOWN, rng.choice(self._asides), rng.choice(self._minor)))
                    )
                if token in self._telling or rng.random() >= noise:
                    clause.append(token)
                elif rng.random() < 0.6:
                    clause.append(rng.choice((UNKNOWN, rng.choice(self._minor))))
            if len(clause) > 3 and rng.random() < noise / 2:  # "the second door, go through"
                cut = rng.randint(1, 2)
                clause = clause[cut:-1] + clause[:cut] + clause[-1:]
            result += [(token, leg) for token in clause or [UNKNOWN]]
        return result
