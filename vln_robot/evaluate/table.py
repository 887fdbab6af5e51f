"""Metrics as people read them."""

from collections.abc import Mapping
from typing import Any

# Each key's title, and the factor and the unit that it is shown in.
_SHOWN = {
    "sr": ("Success (SR)", 100, "%"),
    "spl": ("Success by path length (SPL)", 100, "%"),
    "sr_1m": ("Success within 1 m", 100, "%"),
    "sr_room": ("Success in the right room", 100, "%"),
    "sr_near": ("Within 1 m or in the room", 100, "%"),
    "arrived": ("Said that it arrived", 100, "%"),
    "arrived_right": ("  and of those, was right", 100, "%"),
    "not_found": ("Said that it found nothing", 100, "%"),
    "or": ("Came within 3 m (OR)", 100, "%"),
    "ndtw": ("Path fidelity (nDTW)", 100, "%"),
    "ne": ("Distance left (NE)", 1, " m"),
    "tl": ("Distance driven (TL)", 1, " m"),
    "collisions": ("Blocked steps", 1, ""),
    "touched": ("Touched something, or fell", 100, "%"),
}


def metric_rows(summary: Mapping[str, Any], sign: str = "") -> list[tuple[str, str, str]]:
    """Title, mean and interval; `sign` is "+" for differences."""
    return [
        (
            title,
            f"{summary[key] * factor:{sign}.1f}{unit}",
            " to ".join(f"{end * factor:{sign}.1f}" for end in summary[f"{key}_interval"]),
        )
        for key, (title, factor, unit) in _SHOWN.items()
        if summary.get(key) is not None
    ]


def metric_lines(summary: Mapping[str, Any], sign: str = "") -> list[str]:
    return [
        f"  {title:30}{mean:>8}  ({interval})"
        for title, mean, interval in metric_rows(summary, sign)
    ]
