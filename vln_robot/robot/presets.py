"""Cameras and robots by name, and cameras as people describe them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vln_robot.camera import Camera
from vln_robot.core.errors import InputError
from vln_robot.core.files import read_yaml, reading
from vln_robot.core.resources import resource
from vln_robot.core.settings import Record, converted, spec_values

R = TypeVar("R", bound=Record)
SIMULATED_SIDE = 120
_OPTICS = ("hfov", "color", "depth", "depth_to_color")


class Preset(Record, frozen=True, kw_only=True):
    camera: dict[str, Any] = {}
    carries: str = ""  # a robot's camera, by the name of its preset
    moving_camera: bool = False  # on a head, so that only TF can know its mount
    parameters: dict[str, Any] = {}  # of the nodes
    humble: dict[str, Any] = {}  # those that differ on that release of ROS
    advice: str = ""  # for when no depth comes


def preset_names(kind: str) -> list[str]:
    """`kind` is `cameras` or `robots`."""
    return sorted(path.stem for path in resource("config", kind).glob("*.yaml"))


def presets(robot: str, camera: str) -> list[Preset]:
    """Those that apply, of which later ones win: the robot's camera, the robot, another camera."""
    source = camera.partition(",")[0].strip().lower()
    if source in preset_names("robots"):
        robot = robot or source
    if robot and robot.lower() not in preset_names("robots"):
        raise InputError(
            f"no robot is called {robot!r}: choose {', '.join(preset_names('robots'))}"
        )
    chain = [_read("robots", robot.lower())] if robot else []
    if source in preset_names("cameras"):
        lens = _read("cameras", source)
        mounts = [
            msgspec.structs.replace(
                one, camera={k: v for k, v in one.camera.items() if k not in _OPTICS}
            )
            for one in chain
        ]
        return [lens, *mounts, msgspec.structs.replace(lens, camera={})]
    return [_read("cameras", one.carries) for one in chain if one.carries] + chain


def preset_parameters(robot: str, camera: str) -> dict[str, Any]:
    parameters: dict[str, Any] = {}
    for preset in presets(robot, camera):
        parameters |= preset.parameters
        if os.environ.get("ROS_DISTRO") == "humble":
            parameters |= preset.humble
    return parameters


def settings_among(parameters: dict[str, Any], shape: type[R]) -> R:
    """Those of a preset's parameters that are this record's fields."""
    own = {name: value for name, value in parameters.items() if name in shape.__struct_fields__}
    return msgspec.convert(own, shape)


def depth_advice(robot: str, camera: str) -> str:
    """How to turn depth on."""
    return next((one.advice for one in reversed(presets(robot, camera)) if one.advice), "")


def has_moving_camera(robot: str, camera: str) -> bool:
    return any(one.moving_camera for one in presets(robot, camera))


def is_preset(spec: str, robot: str = "") -> bool:
    """Whether the optics are a preset's, and so only typical."""
    return bool(presets(robot, spec)) and not _own_values(spec).keys() & {"hfov", "color"}


def simulated_camera(spec: str, side: int, robot: str = "") -> Camera | None:
    """A preset's full resolution would only slow a simulator down."""
    camera = read_camera(spec, robot)
    return camera.shrunk(side) if camera and is_preset(spec, robot) else camera


def read_camera(spec: str, robot: str = "") -> Camera | None:
    """From a preset's name or a YAML file, then any `key=value`; None if nothing is said."""
    values: dict[str, Any] = {}
    for preset in presets(robot, spec):
        values |= preset.camera
    own = _own_values(spec)
    if own.keys() & {"hfov", "color"}:
        values = {key: value for key, value in values.items() if key not in _OPTICS}
    return converted(values | own, Camera, spec or robot) if values or own else None


def states_mount(spec: str) -> bool:
    """Whether the user gave a height, which then wins over TF's."""
    return "height" in _own_values(spec)


def _read(kind: str, name: str) -> Preset:
    return read_yaml(resource("config", kind, f"{name}.yaml"), Preset, "a preset")


def _own_values(spec: str) -> dict[str, Any]:
    source, _, rest = spec.partition(",") if "=" in spec else (spec, "", "")
    if "=" in source or not spec.strip():
        return spec_values(spec)
    names = preset_names("cameras") + preset_names("robots")
    if source.strip().lower() in names:
        return spec_values(rest)
    if not Path(source).expanduser().exists():
        raise InputError(
            f"the camera {source!r} is no file and no preset: "
            f"choose {', '.join(names)}, or write height=0.3,hfov=70"
        )
    values = spec_values(source)
    if "camera_matrix" in values:
        with reading(Path(source), "camera_calibration's YAML"):
            values = msgspec.convert(values, _Calibration, strict=False).values()
    return values | spec_values(rest)


class _Matrix(msgspec.Struct):
    data: list[float]


class _Calibration(msgspec.Struct):
    image_width: int
    image_height: int
    camera_matrix: _Matrix
    distortion_coefficients: _Matrix
    distortion_model: str = "plumb_bob"

    def values(self) -> dict[str, Any]:
        fx, _, cx, _, fy, cy, _, _, _ = self.camera_matrix.data
        size = {"width": self.image_width, "height": self.image_height}
        lens = {"distortion": self.distortion_coefficients.data, "model": self.distortion_model}
        return {"color": size | lens | {"fx": fx, "fy": fy, "cx": cx, "cy": cy}}
