"""For pip and for colcon, which reads nothing from pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup

SHARE = "share/vln_robot"
NODES = ("navigator", "drive", "calibration", "sim", "action_server")
GENERATORS = (
    "ament-cmake ament-cmake-gmock ament-cmake-gtest ament-cmake-include-directories "
    "ament-cmake-pytest ament-cmake-ros ament-package python-cmake-module "
    "rosidl-core-generators rosidl-default-generators"
).split()
X86_LINUX = 'sys_platform == "linux" and platform_machine == "x86_64"'
# A Jetson has NVIDIA's own build of ONNX Runtime, which the one from PyPI would overwrite.
OTHER = (
    '(sys_platform != "linux" or platform_machine != "x86_64") and "tegra" not in platform_release'
)


def shared(*patterns: str) -> list[tuple[str, list[str]]]:
    paths = [path for pattern in patterns for path in sorted(Path().glob(pattern))]
    return [(f"{SHARE}/{path.parent.as_posix()}", [path.as_posix()]) for path in paths]


setup(
    name="vln_robot",
    version="0.4.0",
    description="Drives a robot along a route described in plain English.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["vln_robot*"]),
    package_data={"vln_robot": ["py.typed", "evaluate/*.jinja"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/vln_robot"]),
        (SHARE, ["package.xml"]),
        *shared("launch/*.launch.py", "config/*.*", "config/*/*.yaml", "models/*/*.*"),
    ],
    install_requires=[
        "huggingface-hub>=0.23",
        "jinja2>=3",
        "msgspec>=0.18",
        "numba>=0.59",
        "numpy>=1.24",
        "onnx>=1.14",
        f"onnxruntime-gpu>=1.18; {X86_LINUX}",
        f"onnxruntime>=1.18; {OTHER}",
        "opencv-python-headless>=4.6",
        "pillow>=10.4",
        "pyyaml>=5.4",
        "rapidfuzz>=3",
        "rosbags>=0.10",
        "safetensors>=0.4",
        "scipy>=1.11",
        "trimesh>=4.6.13",
        "tqdm>=4.60",
    ],
    extras_require={
        "ros": [
            "ros-jazzy-rclpy[fastrtps]",
            *(
                f"ros-jazzy-{name}-msgs"
                for name in ("diagnostic", "geometry", "nav", "rosgraph", "sensor", "std")
            ),
            "ros-jazzy-std-srvs",
        ],
        "train": [
            "torch>=2.7",
            "torchvision",
            "tensorboard",
            "transformers",
            "fast-simplification",
        ],
        # What builds interfaces/ on a computer without ROS.
        "interfaces": [
            "catkin-pkg",
            "cmake",
            "empy",
            "setuptools",
            *(f"ros-jazzy-{name}" for name in GENERATORS),
        ],
        "benchmarks": ["matplotlib", "psutil"],
        "habitat": ["habitat-lab>=0.3.320260507"],
        "dev": [
            "hypothesis",
            "import-linter",
            "mypy",
            "pytest",
            "ruff",
            "types-tqdm",
        ],
    },
    entry_points={
        "console_scripts": [
            "vln-robot = vln_robot.cli.main:main",
            *(f"{node} = vln_robot.ros.{node}:main" for node in NODES),
        ]
    },
)
