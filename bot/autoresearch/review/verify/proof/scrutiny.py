"""What a test's text rules out. Passing these checks shows nothing: only runs do."""

import re
from collections.abc import Collection

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.review.verify.proof.answers import Experiment
from autoresearch.review.verify.proof.set_up import is_set_up
from autoresearch.review.verify.proof.tripwires import LANGUAGES, can_be_judged, parse_file
from autoresearch.text.plaintext import printable
from autoresearch.text.redaction import redact

LONGEST_TEST = 6_000
_LITERAL = r'(?:[Tt]rue|[Ff]alse|None|null|\d+|"")'
_CONSTANT_ASSERTION = re.compile(
    rf"\bassert +(?:not +)?{_LITERAL}(?: *[=!]= *{_LITERAL})? *(?:,|;|$)"
    rf"|\b(?:assert[\w.]*!?|expect)\( *{_LITERAL} *(?:\)|, *{_LITERAL} *[,)])"
    r"|\bassert\b.* or True\b"
    r"|\bassert +([\w.]+) *== *\1 *(?:,|$)|\bassert[\w.]*!?\(([\w.]+), *\2\)|\bexpect\(([\w.]+)\)\.\w+\(\3\)",
    re.MULTILINE,
)
_ASSERTION = re.compile(
    r"^[ \t]*assert +\S|\bassert[\w.]*!?\(|\b(?:expect|require\.[A-Z]\w*)\(|\.(?:Error|Fatal)f?\([^)]",
    re.MULTILINE,
)
_TOLERANCE = re.compile(
    r"\b(?:except|catch|catch_unwind|suppress|recover|raises|assertRaises\w*|toThrow\w*|throws|rejects|xfail"
    r"|expectedFailure|should_panic|is_err|unwrap_err|expect_err|allSettled)\b|\.(?:failing|fails)\b"
    r"|\berr == nil|\b(?:assert|require)\.(?:Error|EqualError|Panics)"
)
_REFLECTION = re.compile(
    r"\b(?:getsource\w*|linecache|co_code|co_consts|co_names|get_instructions|include_str|include_bytes)\b"
    r"|Function\.prototype\.toString|\bparser\.Parse(?:File|Dir)\b"
)
_READS = re.compile(r"\b(?:[oO]pen|read_text|read_bytes|[rR]eadFile\w*|read_to_string|fs::read)\(")
_NAMES_SOURCE = re.compile(r"""\.(?:py|[cm]?[jt]sx?|go|rs)["'`]|\w\.__file__|require\.resolve""")
_IMPORT = re.compile(r"""(?:\bfrom|\bimport\(?|\brequire\()\s*["'][^"'\n]*["']""")
_VAGUE = re.compile(r"\W*+(?:.{0,3}|assert(?:ion)?(?: ?error| failed)?|error|exception|fail\w*|panic\w*)\W*")


def _bare_code(path: str, source: str) -> str:
    """The source without its comments, and with every string emptied."""
    data, pieces, position = source.encode(), [], 0
    pending = [parse_file(path, data)]
    while pending:
        node = pending.pop()
        if "comment" in node.type or (node.type.endswith(("string", "string_literal")) and node.is_named):
            pieces += [data[position : node.start_byte], b"" if "comment" in node.type else b'""']
            position = node.end_byte
        else:
            pending += reversed(node.children)
    return b"".join([*pieces, data[position:]]).decode(errors="replace")


def _inspects_source(source: str, code: str, functions: Collection[str]) -> bool:
    printed = re.findall(r"\b(\w+)\.toString\(\)|\bString\((?:\w+\.)*(\w+)\)", code)
    return bool(
        _REFLECTION.search(code)
        or (_READS.search(code) and _NAMES_SOURCE.search(_IMPORT.sub("", source)))
        or any(name in functions for names in printed for name in names)
    )


def objection(experiment: Experiment, functions: Collection[str] = ()) -> str:
    """Why it is not worth running, if it is not. `functions` are the names of those under test."""
    path, source = experiment.test_path, experiment.test_source
    if not can_be_judged(path):
        return f"Only tests in {LANGUAGES} can be judged."
    if not is_test_file(path) or is_set_up(path) or redact(path) != path:
        return "The file is not named and placed as the project's tests are."
    if len(source) > LONGEST_TEST:
        return f"The test is longer than {LONGEST_TEST:,} characters."
    if redact(printable(source)) != source:
        return (
            "The test could not be shown as it is: it holds a control character, or what looks like a "
            "secret, an email address or a phone number."
        )
    if _VAGUE.fullmatch(experiment.predicted_failure.strip().lower()):
        return "The predicted failure is too vague to tell one failure from another."
    code = _bare_code(path, source)
    if _CONSTANT_ASSERTION.search(code):
        return "The test has an assertion whose result does not depend on the code."
    if _inspects_source(source, code, functions):
        return "The test inspects source text, and not behaviour."
    return ""


def leniency(path: str, source: str) -> str:
    """Why the test's passing would show nothing, if it would not."""
    code = _bare_code(path, source)
    if not _ASSERTION.search(code):
        return "The test passed, but it asserts nothing."
    if _TOLERANCE.search(code):
        return "The test passed, but it catches or expects an error, which could be the predicted one."
    return ""
