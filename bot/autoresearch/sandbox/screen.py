"""Refuses commands that plainly destroy or publish.

A seat belt for commands that a model or a stored state supplies. It is not the defence: a script that wants
to get past it can.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from autoresearch.sandbox.shell_syntax import SUBSTITUTION, ShellCall, TooDeepError, parse
from autoresearch.text.masking import mask_secrets

LONGEST_SCRIPT = 100_000
_SHELL = re.compile(r"(?:ba|da|z|k|a|fi)?sh")
_INTERPRETER = re.compile(rf"{_SHELL.pattern}|python[\d.]*|node|perl|ruby|php|eval|source|\.")
_DOWNLOADERS = {"curl", "wget"}
_WRAPPER = re.compile(
    r"""env|nohup|nice|ionice|time|timeout|xargs|exec|command|builtin|stdbuf|setsid|busybox|npx|uvx
      |if|then|elif|else|while|until|do|!|\{""",
    re.VERBOSE,
)
_LAUNCHER = re.compile(r"(?:uv|poetry|pipenv|pipx|pdm) run|(?:bundle|npm|pnpm) exec|python[\d.]* -m")
_BEFORE_PROGRAM = re.compile(r"\w+=.*|-.*|\d[\d.]*[smhd]?|\{\}", re.DOTALL)
_TAKES_VALUE = re.compile(
    r"-[uCcsw]|--(?:unset|chdir|signal|git-dir|work-tree|prefix|filter|registry|with|workspace)"
)
_FORBIDDEN = {
    "runs as another user": re.compile(r"(?:sudo|doas|su|pkexec) "),
    "formats a disk": re.compile(r"(?:mkfs(?:\.\w+)?|mke2fs|mkswap|wipefs|[sc]?fdisk|parted|blkdiscard) "),
    "shuts the machine down": re.compile(r"(?:systemctl )?(?:shutdown|reboot|halt|poweroff) |init [06] "),
    "pushes to a remote": re.compile(r"git (?:(?:lfs |subtree )?push|send-pack) "),
    "publishes a package": re.compile(
        r"""(?:npm|pnpm|yarn|yarn\ npm|bun|lerna|cargo|poetry|uv|flit|hatch|pdm|gradlew?)\ (?:un)?publish\s
          | (?:twine|python[\d.]*\ setup\.py(?:\ \w+)*)\ upload\s | mvnw?(?:\ \w+)*\ deploy\s
          | (?:gem|docker|docker\ image|podman|helm|nuget|dotnet\ nuget)\ push\s | gh\ release\ create\s""",
        re.VERBOSE,
    ),
}
_DEVICE = re.compile(r"/+dev/(?!(?:null|zero|full|stdout|stderr|tty)$|(?:fd|shm|tcp|udp)/)")
_FORK_BOMB = re.compile(r"(?<![\w:.])([\w:.]++)\s*+(?:\(\s*+\)\s*+)?\{\s*+\1\s*+[|&]\s*+\1(?![\w:.])")
_HERE = re.compile(r"\$PWD\b|\$\{PWD\}")
# An unset variable turns `$DIR/*` into `/*`.
_ELSEWHERE = re.compile(r"[/~]|\$\{?(?:HOME|OLDPWD)\b|\$\{?\w+\}?/\*?$")


def _name(word: str) -> str:
    return word.rpartition("/")[2]


def _unwrap(words: list[str]) -> list[str]:
    """The program that finally runs, without its folder, and its arguments."""
    index = 0
    while index < len(words):
        word, following = words[index], "".join(words[index + 1 : index + 2])
        if word == "command" and following in ("-v", "-V"):
            break
        if word == "-S":  # `env -S` splits a string into a command.
            return ["eval", *words[index + 1 :]]
        if _LAUNCHER.fullmatch(f"{_name(word)} {following}") or _TAKES_VALUE.fullmatch(word):
            index += 2
        elif _WRAPPER.fullmatch(_name(word)) or _BEFORE_PROGRAM.fullmatch(word):
            index += 1
        else:
            return [_name(word), *words[index + 1 :]]
    return [""]


def _operands(arguments: list[str]) -> list[str]:
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for last, word in pairs if not (word.startswith(("-", "+")) or _TAKES_VALUE.fullmatch(last))]


def _level(start: int | None, path: str) -> int | None:
    """How many folders deep in the working tree a path is, or None if it is outside."""
    if here := _HERE.match(path):
        path = "." + path[here.end() :]
    if start is None or _ELSEWHERE.match(path):
        return None
    for part in path.split("/"):
        start += {"..": -1, ".": 0, "": 0}.get(part, 1)
        if start < 0:
            return None
    return start


def _deleted_trees(program: str, arguments: list[str]) -> list[str]:
    if program == "rm" and any(re.match(r"-[a-zA-Z]*[rR]|--recursive", word) for word in arguments):
        return [word for word in arguments if not word.startswith("-")]
    if program == "find" and not {"-delete", "rm"}.isdisjoint(map(_name, arguments)):
        return list(takewhile(lambda word: word in ("-H", "-L", "-P") or word[:1] != "-", arguments)) or ["."]
    return []


def _write_targets(program: str, arguments: list[str]) -> list[str]:
    if program == "dd":
        return [word[3:] for word in arguments if word.startswith("of=")]
    return {"tee": arguments, "shred": arguments, "cp": arguments[-1:]}.get(program, [])


def _script_given(program: str, arguments: list[str]) -> str | None:
    if program in ("eval", "trap"):
        return " ".join(arguments)
    if _SHELL.fullmatch(program):
        for index, word in enumerate(arguments):
            if re.fullmatch(r"-[a-zA-Z]+", word) and "c" in word:
                return next(iter(_operands(arguments[index + 1 :])), None)
    return None


def _downloads(call: ShellCall) -> bool:
    return _unwrap(call.words)[0] in _DOWNLOADERS or any(map(_downloads, call.inner))


def _runs_download(call: ShellCall, program: str, arguments: list[str], fed: bool) -> bool:
    if not _INTERPRETER.fullmatch(program):
        return False
    script = next((word for word in arguments if word == "-" or not word.startswith("-")), "-")
    reads_input = script in ("-", "/dev/stdin") or "-s" in arguments
    return (fed and reads_input) or (script == SUBSTITUTION and any(map(_downloads, call.inner)))


def _offences(calls: list[ShellCall], level: int | None, depth: int) -> Iterator[str]:
    fed = False
    for call in calls:
        program, *arguments = _unwrap(call.words)
        operands = _operands(arguments)
        yield from _offences(call.inner, level, depth + 1)
        summary = " ".join([program, *operands, ""])
        yield from (offence for offence, pattern in _FORBIDDEN.items() if pattern.match(summary))
        if any(_level(level, path) is None for path in _deleted_trees(program, arguments)):
            yield "deletes recursively outside the working tree"
        if any(map(_DEVICE.match, [*call.writes, *_write_targets(program, arguments)])):
            yield "writes to a device"
        if _runs_download(call, program, arguments, fed and call.piped):
            yield "runs a download as a script"
        fed = (fed and call.piped) or _downloads(call)
        if (script := _script_given(program, arguments)) is not None:
            yield from _offences(parse(script, depth + 1), level, depth + 1)
        if program in ("cd", "pushd") and arguments != ["-"]:
            level = _level(level, operands[0] if operands else "~")


def screen(script: str) -> str | None:
    """Why a command is refused, completing "The command ...". It never quotes the command."""
    if len(script) > LONGEST_SCRIPT:
        return "is too long to be checked"
    if mask_secrets(script) != script:
        return "holds a credential"
    if _FORK_BOMB.search(script):
        return "is a fork bomb"
    try:
        return next(_offences(parse(script, 0), 0, 0), None)
    except TooDeepError:
        return "nests too deeply to be checked"
