"""Print and draw what the model makes of pictures of your home. It needs no robot."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from vln_robot.cli.options import add_compute, add_model, conclude, say
from vln_robot.core.choices import PRECISIONS
from vln_robot.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    from PIL.Image import Image

MOST_DRAWN, MOST_PIXELS, KEPT_SIDE = 24, 150_000_000, 1024
LEAST_PRINTED = 0.25


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("images", nargs="+", type=Path, metavar="IMAGE", help="JPEG, PNG or WebP")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FILE.png",
        help=f"a drawing of the first {MOST_DRAWN} (default: seen.png, or seen-2.png and so on)",
    )
    add_model(parser)
    parser.add_argument("--precision", default="auto", choices=PRECISIONS)
    add_compute(parser, threads=2)


def run(args: argparse.Namespace) -> int:
    from vln_robot.core.files import replacing
    from vln_robot.draw.recognition import annotated, contact_sheet
    from vln_robot.runtime.bundle import Bundle
    from vln_robot.runtime.onnx_session import OnnxSession
    from vln_robot.runtime.recognition import Recogniser

    output = _output(args.output)
    if missing := [path for path in args.images if not path.is_file()]:
        raise InputError(f"there is no file {missing[0]}")
    bundle = Bundle.open(args.model)
    recognise = Recogniser(bundle, OnnxSession(bundle, args.device, args.precision, args.threads))
    drawn: list[Image] = []
    for path in args.images:
        rgb = _read(path)
        seen = recognise(rgb)
        likely = sorted(seen.objects.items(), key=lambda pair: -pair[1])
        things = ", ".join(f"{name} {p:.0%}" for name, p in likely if p >= LEAST_PRINTED)
        result = {"image": str(path), "room": seen.room, "objects": seen.objects}
        conclude(args, result, f"{path}: {seen.room}; {things or 'no furniture is clear'}")
        if len(drawn) < MOST_DRAWN:
            drawn.append(annotated(rgb, seen))
    with replacing(output) as scratch:
        contact_sheet(drawn).save(scratch, "PNG")
    say(args, f"The drawing is {output}.")
    return 0


def _output(named: Path | None) -> Path:
    """Never a file that exists."""
    if named and (named.exists() or named.suffix.lower() != ".png"):
        raise InputError(f"{named} exists or doesn't end in .png: choose a new PNG file")
    path, count = named or Path("seen.png"), 1
    while path.exists():
        count += 1
        path = Path(f"seen-{count}.png")
    return path


def _read(path: Path) -> np.ndarray:
    """Upright, as a phone's viewer would show it."""
    import numpy as np
    from PIL import Image, ImageOps

    from vln_robot.core.files import reading

    Image.MAX_IMAGE_PIXELS = None
    with reading(path, "a JPEG, PNG or WebP picture"), Image.open(path) as image:
        if image.width * image.height > MOST_PIXELS:
            raise ValueError(f"it has over {MOST_PIXELS // 10**6} megapixels: shrink it")
        image.draft("RGB", (KEPT_SIDE, KEPT_SIDE))
        upright = ImageOps.exif_transpose(image)
        if upright.mode.startswith("I"):  # of 16 bits, which `convert` would clip
            upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
        upright = upright.convert("RGB")
        upright.thumbnail((KEPT_SIDE, KEPT_SIDE))
        return np.asarray(upright)
