"""Compares two images. Importing this needs Pillow."""

from functools import reduce
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageChops, UnidentifiedImageError

from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError

# Pillow would hand some other formats to outside programs.
FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
MAX_FILE_MB = 64
MAX_PIXELS = 40_000_000
UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def compare(name: str, base: Path, candidate: Path | None) -> tuple[float, str]:
    """The share of pixels that differ, and words that complete "The image ..."."""
    try:
        old = _load(base)
    except UNREADABLE as error:
        problem = f"{name} cannot be read on the base ({checkout.reason(error)})."
        raise UnmeasuredError(
            f"{problem} Fix the image, or remove it from `regression.visual_ui.images`."
        ) from error
    if candidate is None:
        return 1, "is missing on the change"
    try:
        new = _load(candidate)
    except UNREADABLE as error:
        return 1, f"cannot be read on the change ({checkout.reason(error)})"
    width, height = min(old.width, new.width), min(old.height, new.height)
    shared = (0, 0, width, height)
    bands = ImageChops.difference(old.crop(shared), new.crop(shared)).split()
    same = reduce(ImageChops.lighter, bands).histogram()[0]
    covered = old.width * old.height + new.width * new.height - width * height
    share = (covered - same) / covered
    how = f"differs in {covered - same:,} of {covered:,} pixels ({share:.1%})"
    if old.size != new.size:
        how += f", and went from {old.width}x{old.height} to {new.width}x{new.height}"
    return share, how


def _load(path: Path) -> Image.Image:
    try:
        image = Image.open(BytesIO(checkout.read(path, MAX_FILE_MB)), formats=FORMATS)
    except UnidentifiedImageError as error:
        raise ValueError("not an image") from error
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"more than {MAX_PIXELS:,} pixels")
    return image.convert("RGBA")
