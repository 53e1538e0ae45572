"""Ruby projects with no settings, run by the real RSpec, minitest, test-unit and Bundler."""

import pytest

from tests.support.calculator import STABLE, gate, outcome
from tests.support.runners import needs

pytestmark = [needs("ruby"), needs("rspec")]

SOURCE = "lib/calc.rb"
CALC = {SOURCE: "module Calc\n  def self.add(a, b)\n    a + b\n  end\nend\n"}
RAKEFILE = "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n"
ADDS = "assert_equal 3, Calc.add(1, 2)"
SPEC = """require 'calc'
RSpec.describe Calc do
  it "stays" do
    expect(1).to eq 1
  end
  it { expect(Calc).to respond_to :add }
  it "adds" do
    expect(Calc.add(1, 2)).to eq 3
  end
end
"""
UNIT = """require '{}'
require 'calc'
class CalcTest < {}
  def test_stays
    assert true
  end
  def test_adds
    assert_equal 3, Calc.add(1, 2)
  end
end
"""
MINITEST = UNIT.format("minitest/autorun", "Minitest::Test")
MINISPEC = f"""require 'minitest/autorun'
require 'calc'
describe Calc do
  it "stays" do
    assert true
  end
  it "adds" do
    {ADDS}
  end
end
"""
TEST = "test/calc_test.rb"
# For each: its files, the file of its tests, and the name of the test of `add`.
STYLES = {
    "rspec": ({"Gemfile": "gem 'rspec'", "spec/calc_spec.rb": SPEC}, "spec/calc_spec.rb", "adds"),
    "minitest": ({"Rakefile": RAKEFILE, TEST: MINITEST}, TEST, "test_adds"),
    "minitest's specs": ({TEST: MINISPEC}, TEST, "adds"),
    "test-unit": ({TEST: UNIT.format("test/unit", "Test::Unit::TestCase")}, TEST, "test_adds"),
}
# With no source, Bundler has nowhere to look for a gem.
GEMFILE = "gem 'rake'\ngem 'minitest'\ngem 'absent-linter'\ngem 'simplecov-absent'\n"
LACKING = CALC | {
    "Gemfile": GEMFILE,
    "Rakefile": f"require 'absent_linter/task'\nAbsentLinter::Task.new\n{RAKEFILE}",
    TEST: f"require 'simplecov/absent'\nSimpleCov.start {{ add_filter 'test' }}\n{MINITEST}",
}


@pytest.mark.parametrize("style", STYLES)
def test_a_broken_test_is_named_with_its_line(cli, bare, style):
    files, path, name = STYLES[style]
    repo = bare(CALC | files)
    repo.edit(SOURCE, "a + b", "b + a")
    assert outcome(cli("regression")) == STABLE
    repo.edit(SOURCE, "b + a", "a - b")
    run = cli("regression")
    [test] = gate(run)["tests"]
    assert (outcome(run), test["path"]) == ((1, "UNSTABLE", {"regression": [name]}), path)
    # It was found again when run alone.
    assert ("Calc.add" in files[path].split("\n")[test["line"] - 1], "suite" in test["evidence"]) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("rspec", 'it "adds"', 'xit "adds"'),
        ("minitest", ADDS, f"skip\n{ADDS}"),
        ("minitest's specs", ADDS, f"skip\n{ADDS}"),
    ],
)
def test_a_skip_is_no_way_to_hide_a_break(cli, bare, broken, style, old, new):
    files, path, name = STYLES[style]
    repo = bare(CALC | files)
    repo.edit(path, old, new)
    repo.edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    assert outcome(cli("regression"))[::2] == (broken, {"regression" if broken else "removed": [name]})


@pytest.mark.parametrize(
    ("style", "deleted", "name"),
    [
        ("rspec", "  it { expect(Calc).to respond_to :add }\n", "it { expect(Calc).to respond_to :add }"),
        ("minitest's specs", '  it "stays" do\n    assert true\n  end\n', "stays"),
    ],
)
def test_a_deleted_test_is_removed(cli, bare, style, deleted, name):
    files, path, _ = STYLES[style]
    bare(CALC | files).edit(path, deleted, "")
    assert outcome(cli("regression")) == (0, "STABLE", {"removed": [name]})


@pytest.mark.parametrize("style", ["rspec", "minitest"])
@pytest.mark.parametrize(("code", "said"), [("raise 'no luck'", "no luck"), ("exit 0", "")])
def test_code_that_does_not_load_is_a_regression(cli, bare, style, code, said):
    bare(CALC | STYLES[style][0]).edit(SOURCE, "module", f"{code}\nmodule")
    run = cli("regression")
    assert (outcome(run)[:2], said in gate(run)["tests"][0]["message"]) == ((1, "UNSTABLE"), True)


def test_an_old_failure_hides_no_later_suite(cli, bare):
    old = SPEC.replace("expect(1)", "expect(2)").replace("Calc.add(1, 2)", "3")
    bare(CALC | STYLES["minitest"][0] | {"spec/calc_spec.rb": old}).edit(SOURCE, "a + b", "a - b")
    assert outcome(cli("regression"))[2] == {"regression": ["test_adds"], "pre-existing": ["stays"]}


def test_gems_that_no_test_needs_may_be_missing(cli, bare, broken):
    bare(LACKING).edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    run = cli("regression")
    assert outcome(run)[::2] == (broken, {"regression": ["test_adds"]} if broken else {})
    assert "ran without absent-linter" in " ".join(run.out.split())


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({}, {"Gemfile": GEMFILE.replace("'absent-linter'", "'absent-linter', '2.0'")}),
        ({TEST: f"begin\n  require 'absent_linter'\nrescue LoadError\nend\n{MINITEST}"}, {"a.txt": "a"}),
        ({TEST: MINITEST.replace("assert true", "assert AbsentLinter")}, {"a.txt": "a"}),
        ({TEST: f"Bundler.require\n{MINITEST}"}, {"a.txt": "a"}),
    ],
    ids=["the change asks for another version", "a test would use it", "a test fails", "all are loaded"],
)
def test_a_missing_gem_that_may_matter_is_named(cli, bare, base, change):
    bare(LACKING | base).commit(change)
    run = cli("regression")
    assert (run.status, "absent-linter" in gate(run)["reason"]) == (3, True)
