"""Describes this machine, so that results from another one are used only if it was alike."""

import platform
import shutil
import subprocess
from collections.abc import Collection, Mapping

from autoresearch.folders import scratch_folder
from autoresearch.parallel import in_parallel
from autoresearch.sandbox.environment import inherited_variables, search_path
from autoresearch.text.plaintext import clip, one_line

# By the endings of the files that need them.
_TOOLCHAINS = {
    (".py",): ("python --version", "python3 --version"),
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"): ("node --version", "bun --version"),
    (".go",): ("go version",),
    (".rs",): ("rustc --version",),
    (".java", ".kt", ".scala", ".groovy"): ("java -fullversion",),
    (".rb",): ("ruby --version",),
    (".c", ".cc", ".cpp", ".cxx"): ("cc --version",),
    (".cs", ".fs"): ("dotnet --version",),
    (".php",): ("php --version",),
}
_PATIENCE_SECONDS = 20


def describe_machine(paths: Collection[str], env: Mapping[str, str]) -> dict[str, str]:
    """Its platform, and the version of each toolchain that a tree with those files may use."""
    commands = [
        command.split()
        for endings, some in _TOOLCHAINS.items()
        if any(path.endswith(endings) for path in paths)
        for command in some
    ]

    def version(command: list[str]) -> str:
        found = (shutil.which(command[0], path=entry) for entry in search_path(env))
        if not (program := next(filter(None, found), None)):
            return ""
        try:
            done = subprocess.run(
                [program, *command[1:]],
                cwd=empty,
                env=inherited_variables(env),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired):
            return "unknown"
        return clip(one_line((done.stdout or done.stderr).decode(errors="replace")), 100)

    # In a checkout, a file could choose the toolchain.
    with scratch_folder() as empty:
        versions = in_parallel(version, commands, len(_TOOLCHAINS))
    system = f"{platform.system()} {platform.machine()} {env.get('ImageOS', '')}".strip()
    return {"platform": system} | {command[0]: text for command, text in zip(commands, versions, strict=True)}
