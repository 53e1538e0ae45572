import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.reading import read_results
from autoresearch.sandbox.commands import Completed, Ending

OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CARGO_NET_OFFLINE": "true"}


class Sample:
    def __init__(self, room):
        self.tree, self.report = room / "the tree", room / "report"
        self.tree.mkdir()
        self.files = {}

    def write(self, files):
        self.files |= files
        for name, text in files.items():
            (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self.tree / name).write_text(text)

    def detected(self):
        [found] = detect(Project.root(self.files, self.files.__getitem__))
        return found.test

    def run(self, template):
        self.report.unlink(missing_ok=True)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            template.replace("{report}", shlex.quote(str(self.report))),
            shell=True,
            cwd=self.tree,
            env=os.environ | OFFLINE | {"PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
            timeout=200,
        )
        return self.printed(template, done.stdout, done.stderr, done.returncode)

    def printed(self, template, stdout="", stderr="", status=0, ending=Ending.EXITED):
        return read_results(template, Completed(ending, status, stdout, stderr, 0, 0), self.report, self.tree)

    def reported(self, text):
        self.report.write_text(text.replace("TREE", str(self.tree)))
        return self.printed("run {report}")

    @staticmethod
    def outcomes(results):
        return {name: str(case.outcome) for name, case in results.cases.items()}


@pytest.fixture
def project(tmp_path):
    return Sample(tmp_path)
