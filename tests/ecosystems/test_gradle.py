"""The detected command, run by the real Gradle."""

from autoresearch.ecosystems.interface import REPORTERS, REPORTERS_FOLDER
from autoresearch.ecosystems.registry import only
from tests.support.java import GRADLE, SOURCES, TEST
from tests.support.runners import needs


@needs("gradle")
def test_every_module_runs_and_a_rerun_is_narrow(project, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADLE_USER_HOME", str(tmp_path / "gradle"))
    monkeypatch.setenv(REPORTERS, str(REPORTERS_FOLDER))
    project.write(SOURCES | GRADLE)
    results = project.run(command := project.detected())
    assert project.outcomes(results) == {
        "app.AppTest::adds": "pass",
        "calc.CalcTest::isOld": "fail",
        "calc.CalcTest::isDeleted": "pass",
        "calc.CalcTest::isIgnored": "pass",
    }
    assert (results.problem, results.cases["calc.CalcTest::isOld"].at) == ("", (TEST, 4))
    narrow = only(command, [results.cases["app.AppTest::adds"]], project.tree)
    assert project.outcomes(project.run(narrow)) == {"app.AppTest::adds": "pass"}
