import os
import sys
from io import BytesIO

import pytest
from PIL import Image

from autoresearch.regression.dimensions import pixels
from autoresearch.regression.dimensions.visual_ui import measure
from autoresearch.settings.regression import VisualUi

SETTINGS = VisualUi(command="mkdir -p shots && cp pages/* shots", images="shots/")


def png(size=(10, 10), rows=0, colour=(255, 255, 254, 255), mode="RGBA"):
    image = Image.new("RGBA", size, "white")
    image.paste(colour, (0, 0, size[0], rows))
    image.convert(mode).save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("image", "score"),
    [
        (png(mode="RGB"), 100),
        (png(rows=2), 80),
        (png(rows=3, colour=(255, 255, 255, 0)), 70),
        (png((10, 20)), 50),
        (png((5, 20)), 100 / 3),
        (b"text", 0),
        (png()[:45], 0),
    ],
    ids=["same", "colour", "alpha", "taller", "reshaped", "not an image", "cut off"],
)
def test_score(sides, image, score):
    assert measure(SETTINGS, *sides({"pages/a.png": png()}, {"pages/a.png": image})).score == pytest.approx(
        score
    )


def test_the_worst_image_counts_and_a_new_one_is_mentioned(sides):
    before = {"pages/a.png": png(), "pages/b.png": png(), "pages/log.txt": "text"}
    result = measure(
        SETTINGS,
        *sides(before, {"pages/a.png": png(rows=1), "pages/b.png": png(rows=4), "pages/c.png": png()}),
    )
    assert result.score == 60
    assert (
        result.summary
        == "2 of 2 images changed; the worst, shots/b.png, differs in 40 of 100 pixels (40.0%). New, so not compared: shots/c.png."
    )


@pytest.mark.parametrize(("page", "score"), [("pages/a.png", 100), ("pages/other.png", 0)])
def test_a_left_over_image_counts_only_if_it_is_written_again(sides, page, score):
    base, candidate = sides({"pages/a.png": png()}, {page: png(), "shots/a.png": png()})
    os.utime(candidate.tree / "shots/a.png", (0, 0))
    assert measure(SETTINGS, base, candidate).score == score


@pytest.mark.parametrize("files", [{}, {"pages/a.txt": "", "shots/a.png": png()}, {"pages/a.png": "text"}])
def test_no_usable_image_on_the_base_is_unavailable(sides, files):
    result = measure(SETTINGS, *sides(files, {"pages/a.png": png()}))
    assert (result.unavailable, result.ran, result.score) == (True, False, None)


def test_a_huge_image_is_not_decoded(sides, monkeypatch):
    monkeypatch.setattr(pixels, "MAX_PIXELS", 100)
    result = measure(SETTINGS, *sides({"pages/a.png": png()}, {"pages/a.png": png((10, 11))}))
    assert "more than 100 pixels" in result.summary


def test_a_command_that_now_fails_is_a_break(sides):
    assert measure(SETTINGS, *sides({"pages/a.png": png()}, {})).breaks


def test_without_pillow(scripted, monkeypatch):
    monkeypatch.delitem(sys.modules, pixels.__name__)
    monkeypatch.setitem(sys.modules, "PIL", None)
    result = measure(SETTINGS, scripted("b"), scripted("c"))
    assert result.unavailable and "[visual]" in result.summary
