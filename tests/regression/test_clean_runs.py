"""Every run starts from the state after `setup`."""

import pytest

from tests.support.calculator import SETTINGS, STABLE, TESTS, break_add, outcome

SPOILERS = {
    "a folder": "first = not os.path.exists('made/deep'); os.makedirs('made/deep', exist_ok=True); os.chmod('made', 0o500)",
    "an ignored file": "first = not os.path.exists('x.db'); open('x.db', 'w').close()",
    "its snapshot": "first = open('tests/snap').read() == 'old'; open('tests/snap', 'w').write('new')",
    "what setup made": "first = open('seeded').read() == 'old'; open('seeded', 'w').write('new')",
    "an installed package": "first = open('node_modules/a').read() == 'old'; open('node_modules/a', 'w').write('new')",
    "a deleted folder": "first = os.path.exists('data'); shutil.rmtree('data', ignore_errors=True)",
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_test_that_spoils_its_checkout(cli, project, broken, spoiler, tmp_path):
    test = f"import os, shutil\nfrom calc import add\ndef test_add():\n    {SPOILERS[spoiler]}\n    assert add(2, 3) == 5 or not first\n"
    setup = f"  setup: printf old > seeded; mkdir node_modules; cp seeded node_modules/a; echo >> {tmp_path}/setups\n"
    project.on_main({TESTS: test, "tests/snap": "old", "data/a": "a", ".gitignore": "*.db\n"})
    project.configure(SETTINGS + setup)
    break_add(project) if broken else project.write({"a.txt": "a"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": ["test_add"]}) if broken else STABLE)
    again = broken and spoiler == "an installed package"
    assert len((tmp_path / "setups").read_text()) == (4 if again else 2)


def test_a_link_that_a_test_plants_is_not_followed(cli, bare, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a").write_text("theirs")
    script = f"test -f data/a -a ! -L data -a ! -L b; rm -r data b; ln -s {outside} data; ln -s {outside}/a b; test ! -e broken"
    bare({"data/a": "ours", "b": "ours"}, script).commit({"broken": "x"})
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("a", "theirs")]


def test_sides_that_link_packages_from_one_store_are_set_up_once(cli, project, tmp_path):
    (tmp_path / "stored").write_text("a")
    setup = f"  setup: mkdir node_modules; ln {tmp_path}/stored node_modules/a; echo >> {tmp_path}/setups\n"
    project.configure(SETTINGS + setup)
    break_add(project)
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")
    assert len((tmp_path / "setups").read_text()) == 2
