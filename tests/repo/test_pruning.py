import os
import tempfile
import time

import pytest

from autoresearch.cli.failures import explain
from autoresearch.folders import SCRATCH_PREFIX, using
from autoresearch.repo import pruning
from autoresearch.values import digest
from tests.support.shop import AFTER, DIVISION

DAY = 86_400
A, B = digest(1), digest(2)


def age(path, days):
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def put(file, days, size=1):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"x" * size)
    age(file.parent, days)
    return age(file, days)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "cache"


def test_a_run_prunes_what_is_old_but_only_once_a_day(cli, repo, cache, tmp_path):
    repo.commit(AFTER)
    folders = (f"clones/{A}", f"clones/{A}-1", f"clones/{SCRATCH_PREFIX}{A}", f"fetched/{A}")
    old = [put(cache / folder / "old", 40) for folder in folders]
    old.append(put(tmp_path / "temporary" / f"{SCRATCH_PREFIX}killed/file", 2))
    kept = [put(cache / f"answers/{A}.json", 20), put(cache / "notes/mine", 99)]
    kept.append(put(tmp_path / "temporary/autoresearch-checkout/file", 99))
    cli("security", "--no-model")
    assert [file for file in old + kept if file.exists()] == kept
    late = put(cache / f"answers/{B}.json", 40)
    cli("security", "--no-model")
    assert late.exists()
    age(cache / "pruned", 2)
    cli("security", "--no-model")
    assert not late.exists()


def test_all_that_a_run_writes_is_pruned_in_time(cli, repo, model, panel, cache):
    repo.configure("regression:\n  test: 'true'\n")
    repo.commit(AFTER)
    cli("review")
    explain(RuntimeError("A bug"))
    files = [age(file, 40) for file in cache.glob("*/**/*") if file.is_file()]
    assert len({file.relative_to(cache).parts[0] for file in files}) == 5
    pruning.prune(cache, 30, pruning.MOST_BYTES)
    assert not any(map(os.path.exists, files))


@pytest.mark.parametrize("command", [("security", "--no-model"), ("demo",)])
def test_what_is_not_ours_stays_whatever_folder_it_is_in(cli, repo, cache, monkeypatch, command):
    monkeypatch.setattr(pruning, "MOST_BYTES", 0)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    names = ("logs/app.log", "reviews/2025.json", "answers/a/b", "baselines/home.png", "symbols/ab/app.sym")
    names += ("clones/shop/unpushed.py", "clones/shop/retired", "fetched/data/a.csv", "demo/talk.md")
    theirs = [put(cache / name, 99) for name in names]
    cli(*command)
    assert [file for file in [*theirs, cache / "pruned"] if not file.exists()] == []


def test_past_the_size_the_oldest_go_unless_they_are_in_use(cache):
    with using(cache / "fetched" / A):
        names = (f"fetched/{A}/pack", f"fetched/{B}/pack", f"answers/{A}.json", f"answers/{B}.json")
        files = [put(cache / name, 9 - at, 100_000) for at, name in enumerate(names)]
        pruning.prune(cache, 30, 250_000)
    assert [file.exists() for file in files] == [True, False, False, True]


@pytest.mark.parametrize("noise", [b"", b"\xff\xfe{", b"[]"])
def test_damaged_answers_baselines_outlines_and_state_cost_only_work(cli, repo, model, panel, cache, noise):
    repo.configure("regression:\n  test: 'true'\n")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    first = cli("review")
    files = [file for file in cache.glob("*/**/*") if file.is_file()]
    assert {file.relative_to(cache).parts[0] for file in files} == {
        "answers",
        "baselines",
        "reviews",
        "symbols",
    }
    for file in files:
        file.write_bytes(noise)
    second = cli("review")
    assert (second.status, second.titles, second.json["gates"]) == (1, first.titles, first.json["gates"])
