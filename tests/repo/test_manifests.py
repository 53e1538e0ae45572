import pytest

from autoresearch.repo.manifests import is_lock_file, is_manifest, is_workflow, lock_files_of

KINDS = {
    "manifest": "package.json api/pyproject.toml requirements-dev.txt requirements/dev.in go.mod a/App.csproj pom.xml",
    "lock": "web/package-lock.json uv.lock go.sum Gemfile.lock",
    "workflow": ".github/workflows/ci.yml .github/workflows/ci.yaml actions/build/action.yml",
    "other": "app.py mypackage.json package.json.md requirements/notes.md db.lock .github/autoresearch.yml docs/.github/workflows/ci.yml",
}


@pytest.mark.parametrize(("kind", "path"), [(k, path) for k in KINDS for path in KINDS[k].split()])
def test_a_file_is_of_one_kind(kind, path):
    found = (is_manifest(path), is_lock_file(path), is_workflow(path))
    assert found == (kind == "manifest", kind == "lock", kind == "workflow")


def test_lock_files_go_with_their_manifest():
    assert lock_files_of("crates/a/Cargo.toml") == ("Cargo.lock",)
    assert {"yarn.lock", "package-lock.json"} < set(lock_files_of("web/package.json"))
    assert lock_files_of("requirements.txt") == lock_files_of("app.py") == ()
