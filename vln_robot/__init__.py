"""Drives a robot along a route described in plain English."""

from importlib import import_module
from typing import TYPE_CHECKING

from vln_robot.core.action import Action
from vln_robot.core.errors import InputError, VlnError

if TYPE_CHECKING:
    from vln_robot.camera import Camera
    from vln_robot.core.command import Finish, Move, Turn
    from vln_robot.language.request import understand
    from vln_robot.navigator import Decision, Navigator
    from vln_robot.policies.interface import Observation, Policy
    from vln_robot.policies.loading import load_policy

__all__ = [
    "Action",
    "Camera",
    "Decision",
    "Finish",
    "InputError",
    "Move",
    "Navigator",
    "Observation",
    "Policy",
    "Turn",
    "VlnError",
    "load_policy",
    "understand",
]
_LAZY = {
    "Camera": "camera",
    "Decision": "navigator",
    "Finish": "core.command",
    "Move": "core.command",
    "Navigator": "navigator",
    "Observation": "policies.interface",
    "Policy": "policies.interface",
    "Turn": "core.command",
    "load_policy": "policies.loading",
    "understand": "language.request",
}


def __getattr__(name: str) -> object:
    """Imports NumPy and ONNX Runtime only when something that needs them is used."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
