"""Where the files that ship with the package are: the default model and the settings."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """From the checkout, or else from the prefix that pip or colcon installed into."""
    package = Path(__file__).resolve().parents[1]
    roots = [package.parent, *(prefix / "share" / "vln_robot" for prefix in package.parents)]
    root = next((root for root in roots if (root / "package.xml").is_file()), roots[0])
    return root.joinpath(*parts)
