"""Which nodes start, with which parameters. The launch files and the demo both ask here.

`ros2 launch` runs under the system's Python, so this may need only the standard library.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from vln_robot.core.choices import ADAPTATIONS, BACKENDS, PRECISIONS
from vln_robot.core.errors import InputError
from vln_robot.core.spelling import nearest, squeezed

# Each launch argument: its type, the nodes that get it as a parameter, and its help.
# One that is left empty leaves the parameter to the files.
_SEEING, _ALL = "navigator calibration", "navigator calibration drive sim"
ARGUMENTS = {
    "robot": (str, _ALL, "a preset: turtlebot4, turtlebot3, stretch or go2"),
    "camera": (str, _ALL, "a preset or a YAML file, and any of height=0.2,hfov=60,pitch=10"),
    "policy": (str, "navigator", "a name, or package.module:Class"),
    "model": (str, _SEEING, "a shipped model's name, or a bundle's folder"),
    "profile": (str, f"{_SEEING} drive", "the folder that calibration writes"),
    "device": (str, _SEEING, "auto, cpu or cuda"),
    "precision": (str, "navigator", ", ".join(PRECISIONS)),
    "backend": (str, "navigator", ", ".join(BACKENDS)),
    "adaptation": (str, _SEEING, f"to the camera: {', '.join(ADAPTATIONS)}"),
    "threads": (int, "navigator", "CPU cores for the encoders"),
    "rolling": (bool, "navigator", "decide the next step before this one ends"),
    "use_sim_time": (bool, f"{_SEEING} drive", "follow /clock"),
    "dry_run": (bool, "drive", "decide, but never move"),
    "stamped_cmd_vel": (bool, "drive sim", "the base takes TwistStamped"),
    "params_file": (str, "", "parameters as in config/nodes.yaml; they override presets"),
    "namespace": (str, "", "of all nodes and topics"),
}
SIM_ARGUMENTS = {
    "world": (str, "sim", "embedded or habitat"),
    "data": (str, "sim", "VLN-CE's episodes, or a GLB or OBJ scene; instead of a split"),
    "scenes": (str, "sim", "the folder of those episodes' scenes"),
    "split": (str, "sim", "val_unseen, val_seen, test or train"),
    "seed": (int, "sim", "a new seed makes new houses"),
    "episode": (int, "sim", "its index in the split"),
    "image_size": (int, "sim", "the side of the square images"),
    "speed": (float, "sim", "how many times faster than real time it may run"),
}


@dataclass(frozen=True)
class NodePlan:
    executable: str
    namespace: str
    files: tuple[Path, ...]  # later ones win, and `parameters` over all
    parameters: Mapping[str, object]


def arguments(*, simulated: bool) -> dict[str, tuple[type, str, str]]:
    return {**ARGUMENTS, **SIM_ARGUMENTS} if simulated else dict(ARGUMENTS)


def check_names(names: Iterable[str], *, simulated: bool, included: bool) -> None:
    """`ros2 launch` ignores an unknown argument. A file that includes ours has its own, too."""
    known = arguments(simulated=simulated)
    for name in names:
        if name not in known and (not included or squeezed(name) in map(squeezed, known)):
            raise InputError(
                f"there is no launch argument {name!r}; the nearest is {nearest(name, known)!r}. "
                "Other parameters go in a params_file"
            )


def plan(given: Mapping[str, str], *, simulated: bool, calibrating: bool = False) -> list[NodePlan]:
    files = []
    if given.get("params_file"):
        files.append(Path(given["params_file"]).expanduser())
        if not files[-1].is_file():
            raise InputError(f"no params_file at {files[-1]}: check the path")
    plans = []
    wanted = {"sim": simulated, "navigator": True, "drive": True, "calibration": calibrating}
    for node in (name for name in wanted if wanted[name]):
        parameters = {
            name: _convert(name, given[name], kind)
            for name, (kind, nodes, _) in arguments(simulated=simulated).items()
            if node in nodes.split() and given.get(name)
        }
        if calibrating and node != "calibration":
            parameters["profile"] = ""  # there is none yet; calibration will announce it
        if simulated and node != "sim":
            parameters["use_sim_time"] = True
        if simulated and node == "drive":
            parameters["simulated"] = True
        if simulated and node in ("sim", "drive"):
            parameters["cmd_vel_topic"] = "sim/cmd_vel"  # which no real base listens to
        plans.append(NodePlan(node, given.get("namespace", ""), tuple(files), parameters))
    return plans


def _convert(name: str, text: str, kind: type) -> object:
    try:
        return {"true": True, "false": False}[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError) as error:
        expected = "true or false" if kind is bool else "a number"
        raise InputError(f"{name} is {text!r}: expected {expected}") from error
