"""Cameras: their optics, their mount, and their images as arrays."""

from vln_robot.camera.model import Camera, Intrinsics

__all__ = ["Camera", "Intrinsics"]
