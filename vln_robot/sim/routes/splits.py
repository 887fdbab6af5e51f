"""Which houses belong to which split."""

from vln_robot.core.errors import InputError

SPLITS = ("train", "val_seen", "val_unseen", "test", "test_wording")
MAX_SEED = 10**9
_HOUSES = 10**6


def house_seed(split: str, index: int, seed: int = 0) -> int:
    """The index-th house of a split.

    The training houses, which `val_seen` shares, are the same for every seed, so that "seen" stays
    true. The other splits get new houses with each seed; `test_wording` has those of `test`.
    """
    if split not in SPLITS:
        raise InputError(f"no split is called {split!r}: choose from {', '.join(SPLITS)}")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed is {seed}: expected 0 to {MAX_SEED}")
    if split in ("train", "val_seen"):
        return index % _HOUSES
    return (2 * seed + (1 if split == "val_unseen" else 2)) * _HOUSES + index % _HOUSES
