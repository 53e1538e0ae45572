"""Ruby, with RSpec, minitest or test-unit, and Bundler where there is a Gemfile."""

import posixpath
import re
from collections.abc import Sequence
from itertools import chain

from autoresearch.ecosystems.command_line import files_of, flags, quote
from autoresearch.ecosystems.formats.ruby_events import read_ruby_events
from autoresearch.ecosystems.interface import (
    REPORTERS,
    Ecosystem,
    Linter,
    ReportFormat,
    SuiteCommands,
    TestRunner,
    Toolchain,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import REPORT, CaseResult
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import unique

_LAUNCHER = f'"${REPORTERS}/ruby/test.rb"'
_START = f"ruby {_LAUNCHER} {REPORT}"
_GEMFILES = ("Gemfile", "gems.rb")
_RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb")
_MANIFESTS = (*_GEMFILES, *_RAKEFILES, ".rspec")
_TEST = re.compile(r"(?:test|spec)s?/(?:.*/)?(?:(?:test|spec|tc)_(?!helper)[^/]*|[^/]*_(?:test|spec))\.rb")
_LIBRARY = re.compile(r"lib/.*\.rb")
# Its name is `test` unless it is given one.
_TEST_TASK = re.compile(r"""TestTask\.(?:new|create)\b[( ]*+(?:name: *+)?(?:[:"']([\w:]++)|(\w++):)?""")
_RSPEC_VALUED = (
    r"-[IrfoOtPeE]|--(?:require|format|out|options|tag|order|seed|(?:exclude-)?pattern|default-path)"
)


def _runs_tests(call: ScriptCall) -> bool:
    words = call.words[2:] if call.words[:2] == ("bundle", "exec") else call.words
    program = posixpath.basename("".join(words[:1]))
    is_task = not words[1:] or any(re.search("test|spec|ci|default", word) for word in words[1:])
    return program == "rspec" or (program in ("rake", "rails") and is_task)


def _manifests(project: Project) -> list[str]:
    return [path for path in project.paths if path in _MANIFESTS or re.fullmatch(r"[^/]+\.gemspec", path)]


def _uses_rspec(project: Project, tests: list[str]) -> bool:
    """minitest has specs too."""
    specs = [path for path in tests if path.startswith("spec/") and path.endswith("_spec.rb")]
    texts = "\n".join(map(project.read, [*_manifests(project), "spec/spec_helper.rb", *specs[:3]])).lower()
    return bool(specs) and (".rspec" in project.paths or "rspec" in texts or "minitest" not in texts)


def _minitest(project: Project, rakefile: str, tests: list[str]) -> str:
    if "bin/rails" in project.paths and "config/application.rb" in project.paths:
        return "bin/rails test"
    tasks = [given or keyword or "test" for given, keyword in _TEST_TASK.findall(rakefile)]
    if "test" in tasks or re.search(r"""\btask[( ]++[:"']?test\b|\bHoe\.spec\b""", rakefile):
        return "rake test"
    if tasks and "namespace" not in rakefile:
        return f"rake {' '.join(unique(name for name in tasks if 'bench' not in name))}"
    folder = tests[0].partition("/")[0]
    pattern = f"./{folder}/**/{{*_test,test_*,*_spec,spec_*,tc_*}}.rb"
    return f"""ruby -Ilib -I{folder} -e 'Dir["{pattern}"].sort.each {{ |file| require file }}'"""


def _detect(project: Project) -> SuiteCommands | None:
    tests = sorted(path for path in project.paths if _TEST.fullmatch(path) and "/fixtures/" not in path)
    if not (tests and (_manifests(project) or any(map(_LIBRARY.fullmatch, project.paths)))):
        return None
    rakefile = "\n".join(
        map(project.read, [*_RAKEFILES, *sorted(p for p in project.paths if p.endswith(".rake"))])
    )
    has_rspec = _uses_rspec(project, tests)
    others = [path for path in tests if not (has_rspec and path.startswith("spec/"))]
    steps = {"rspec": "rspec"} if has_rspec else {}
    steps |= {"minitest": _minitest(project, rakefile, others)} if others else {}
    compiles = ["rake compile"] if "ExtensionTask" in rakefile else []
    job = project.test_job(_runs_tests)
    has_gemfile = any(not above.paths.isdisjoint(_GEMFILES) for above in project.upwards())
    return SuiteCommands(
        " and ".join(steps),
        f'ruby "${REPORTERS}/ruby/install.rb"' if has_gemfile else "",
        " && ".join(f"{_START} {step}" for step in (*compiles, *steps.values())),
        job=job,
    )


def _select(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    if words[:2] != [_LAUNCHER, REPORT] or not words[2:]:
        return None
    if words[2] == "rspec":
        files = files_of(cases, checkout)
        return (
            [*words[:3], *flags(words[3:], _RSPEC_VALUED), *(quote(f"./{f}") for f in files)]
            if files
            else None
        )
    names = unique("#".join(case.names) for case in cases)
    if not all(case.names for case in cases) or any("\n" in name or "#<" in name for name in names):
        return None
    return [*words[:2], *chain(*(("--only", quote(name)) for name in names)), *words[2:]]


def _pinned_version(project: Project) -> dict[str, str]:
    return {"ruby-version": ".ruby-version"} if ".ruby-version" in list(project.upwards())[-1].paths else {}


_TOOLCHAIN = Toolchain(
    "ruby/setup-ruby@0dafeac902942906541bc140009cdbf32665b601 # v1.315.0",
    _pinned_version,
    version_input="ruby-version",
    version_command="ruby --version",
    usual_version="3.4",
)
_RUBOCOP = Linter(
    "rubocop",
    "bundle exec rubocop --force-exclusion --format emacs {file}",
    "bundle exec rubocop --force-exclusion --autocorrect {file}",
)
RUBY = Ecosystem(
    "Ruby",
    suffixes=(".rb",),
    test_modules=r"(?:[._-](?:unit)?(?:tests?|spec)|(?:^|/)test_(?!helper\.)[^/]*)\.rb$",
    test_support=r"(?:^|/)test_helper\.rb$",
    detect=_detect,
    manifests=_MANIFESTS,
    # A Rails engine keeps an application among its tests.
    reaches=lambda _, folder: folder.partition("/")[0] in ("test", "spec"),
    runners=(
        TestRunner(
            "ruby", "ruby", _select, flag=_LAUNCHER, build_steps=rf"(?:{re.escape(_START)} [\w ]++&& )++"
        ),
    ),
    reports=(ReportFormat("ruby", re.escape(_START), read_ruby_events),),
    toolchains=(_TOOLCHAIN,),
    linters=lambda project: [_RUBOCOP] if ".rubocop.yml" in project.names else [],
    declares_plainly=False,
    beside_make="bundle|rake|rspec",
)
