"""Cameras: their optics, their mount, and their images as arrays."""

from typing import TYPE_CHECKING

from vln_robot.camera.model import Camera, Intrinsics

if TYPE_CHECKING:
    from vln_robot.camera.reference_view import ReferenceView

__all__ = ["Camera", "Intrinsics", "ReferenceView"]


def __getattr__(name: str) -> object:
    """Imports numba only for those who need it."""
    if name != "ReferenceView":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from vln_robot.camera.reference_view import ReferenceView

    return ReferenceView
