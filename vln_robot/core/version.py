"""The version of this package."""

from xml.etree import ElementTree

from vln_robot.core.resources import resource


def package_version() -> str:
    """From package.xml, which a checkout, pip and colcon all have."""
    return ElementTree.parse(resource("package.xml")).findtext("version", "")
