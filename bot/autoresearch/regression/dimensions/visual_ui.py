"""How much the screenshots that a command writes have changed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from autoresearch.domain.stability import Dimension
from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError, dimension, on_base, on_candidate
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.settings.regression import VisualUi
from autoresearch.text.plaintext import count, list_names

NAME = "visual-ui"
SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")


@dimension(NAME)
def measure(settings: VisualUi, base: SideRunner, candidate: SideRunner) -> Dimension:
    try:
        from autoresearch.regression.dimensions.pixels import compare
    except ImportError as error:
        raise UnmeasuredError("Comparing images needs Pillow. Install autoresearch-bot[visual].") from error
    before = _new_images(settings, base, on_base)
    if not before:
        raise UnmeasuredError(
            "The command wrote no image that matches `images` on the base. Check `command` and `images` "
            "under `regression.visual_ui`."
        )
    after = _new_images(settings, candidate, on_candidate)
    changes = {name: compare(name, path, after.get(name)) for name, path in before.items()}
    worst = max(changes, key=lambda name: changes[name][0])
    share, how = changes[worst]
    summary = f"No pixel differs in {count(len(before), 'image')}."
    if share:
        changed = sum(share > 0 for share, _ in changes.values())
        summary = f"{changed} of {count(len(before), 'image')} changed; the worst, {worst}, {how}."
    if new := [name for name in after if name not in before]:
        summary += f" New, so not compared: {list_names(new, 3)}."
    return Dimension(name=NAME, summary=summary, score=100 - 100 * share)


def _new_images(settings: VisualUi, side: SideRunner, attempt: Callable[..., object]) -> dict[str, Path]:
    """Old images are told apart and not deleted, since the patterns may match the command's inputs too."""
    left_over = {name: _stamp(path) for name, path in checkout.find(side.tree, settings.images).items()}
    attempt(partial(side.run, settings.command))
    return {
        name: path
        for name, path in checkout.find(side.tree, settings.images).items()
        if name.lower().endswith(SUFFIXES) and _stamp(path) != left_over.get(name)
    }


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
