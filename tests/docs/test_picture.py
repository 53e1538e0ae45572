"""The README's picture shows what the Action posts today."""

import runpy

from tests.docs.manual import ROOT


def test_the_picture_has_the_words_of_a_fresh_review(repo, panel, workflow):
    script = runpy.run_path(ROOT / "docs/picture.py")
    fresh = script["words"](script["reviewed"](repo, panel, workflow))
    assert "Suggested" in fresh and "FAIL" in fresh
    assert script["words_in_picture"]() == fresh, "Run `python docs/picture.py`, and commit the picture."
