"""What the vocabulary takes from WordNet's database files, whose format is in wndb(5)."""

from __future__ import annotations

from pathlib import Path

from vln_robot.core.files import reading

_ARTIFACTS = "06"  # the file of man-made things, which holds rooms and furniture


class WordNet:
    def __init__(self, folder: Path) -> None:
        def records(name: str) -> list[list[str]]:
            with reading(folder / name, "WordNet (apt install wordnet-base)"):
                lines = (folder / name).read_text().splitlines()
            return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]

        # For each man-made thing: its names, and the things that it is a kind of.
        self._things = {
            fields[0]: (
                {name.lower() for name in fields[4 : 4 + 2 * int(fields[3], 16) : 2]},
                [fields[k + 1] for k, field in enumerate(fields) if field == "@"],
            )
            for fields in records("data.noun")
            if fields[1] == _ARTIFACTS
        }
        self._senses: dict[str, list[str]] = {}
        self.words: set[str] = set()  # those in common use, and the names of man-made things
        for part in ("noun", "verb", "adj", "adv"):
            for word, _, count, *rest in records(f"index.{part}"):
                times_tagged, *senses = rest[-int(count) - 1 :]
                if part == "noun":  # the commonest sense comes first, where that has been counted
                    likely = senses[:1] if int(times_tagged) else senses
                    self._senses[word] = [sense for sense in likely if sense in self._things]
                if word.isalpha() and (int(times_tagged) or self._senses.get(word)):
                    self.words.add(word)

    def kin(self, word: str, among: set[str]) -> set[str]:
        """The words that name the same man-made thing, or failing that its kind."""
        things = [self._things[sense] for sense in self._senses.get(word, ())]
        kinds = [self._things[k] for _, parents in things for k in parents if k in self._things]
        same, broader = (
            {name for names, _ in group for name in names} for group in (things, kinds)
        )
        return same & among or broader & among
