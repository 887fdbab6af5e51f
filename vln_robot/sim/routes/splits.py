"""Which houses belong to which split."""

from vln_robot.core.errors import InputError

# Each split's generator, and the split of generator 1 whose house numbers it shares.
_SPLITS = {
    "train": (1, "train"),
    "val_seen": (1, "train"),
    "val_unseen": (1, "val_unseen"),
    "test": (1, "test"),
    "test_wording": (1, "test"),
    "train_v2": (2, "train"),
    "val_v2": (2, "val_unseen"),
    "test_v2": (2, "test"),
    "short": (2, "test"),
}
SPLITS = tuple(_SPLITS)
MAX_SEED = 10**9
_HOUSES = 10**6


def _known(split: str) -> tuple[int, str]:
    if split not in _SPLITS:
        raise InputError(f"no split is called {split!r}: choose from {', '.join(SPLITS)}")
    return _SPLITS[split]


def generator_of(split: str) -> int:
    return _known(split)[0]


def validation_split(split: str) -> str:
    """Of the same generator."""
    return "val_unseen" if generator_of(split) == 1 else "val_v2"


def house_seed(split: str, index: int, seed: int = 0) -> int:
    """The index-th house of a split.

    The training houses, which `val_seen` shares, are the same for every seed, so that "seen" stays
    true. The other splits get new houses with each seed; `test_wording` has those of `test`.
    """
    _, houses = _known(split)
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed is {seed}: expected 0 to {MAX_SEED}")
    if houses == "train":
        return index % _HOUSES
    return (2 * seed + (1 if houses == "val_unseen" else 2)) * _HOUSES + index % _HOUSES
