"""Finding a policy by its name."""

from __future__ import annotations

import pkgutil
from importlib.metadata import entry_points
from typing import Any

from vln_robot.core.errors import PolicyError
from vln_robot.policies.checks import blaming_the_policy
from vln_robot.policies.interface import Policy, PolicyConfig

ENTRY_POINTS = "vln_robot.policies"
BUILT_IN = {
    "auto": "vln_robot.policies.auto:AutoPolicy",
    "cma": "vln_robot.policies.cma:CmaPolicy",
    "motion": "vln_robot.policies.motion:MotionPolicy",
}


def load_policy(name: str = "auto", **options: Any) -> Policy:
    """`name` is built in, an entry point's, or `package.module:Class`; see `PolicyConfig`."""
    config, policy_class = PolicyConfig(**options), _find(name)
    with blaming_the_policy(f"the policy {name} could not be made"):
        if issubclass(policy_class, Policy):
            return policy_class.from_config(config)
        return policy_class()


def _find(name: str) -> Any:
    path = BUILT_IN.get(name) or (name if ":" in name else _registered(name))
    with blaming_the_policy(f"the policy {name} could not be imported"):
        try:
            found = pkgutil.resolve_name(path)
        except ModuleNotFoundError as error:
            raise PolicyError(
                f"the policy {name} needs the module {error.name}: "
                "install it, or add its folder to PYTHONPATH"
            ) from error
    if not (isinstance(found, type) and hasattr(found, "reset") and hasattr(found, "act")):
        raise PolicyError(f"{name} is no policy: expected a class with `reset` and `act` methods")
    return found


def _registered(name: str) -> str:
    paths = {one.name: f"{one.module}:{one.attr}" for one in entry_points(group=ENTRY_POINTS)}
    if name not in paths:
        raise PolicyError(
            f"no policy is called {name!r}: choose {', '.join(BUILT_IN | paths)}, "
            "or write package.module:Class"
        )
    return paths[name]
