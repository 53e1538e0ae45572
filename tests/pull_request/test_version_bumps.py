import json

import pytest

from autoresearch.pull_request.version_bumps import only_bumps_versions
from autoresearch.repo.changes import read_files
from autoresearch.repo.diff import Change
from autoresearch.repo.git import Git
from autoresearch.repo.symbols.index import SymbolIndex
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.repo.version_edits import changes_only_versions
from autoresearch.settings.schema import Settings


@pytest.mark.parametrize(
    ("path", "text", "guilty"),
    [
        ("package.json", '{"dependencies": {"a": "^1.0"}}', '2.0"}, "scripts": {"postinstall": "x'),
        ("package.json", '{"dependencies": {"a": "1.0"}}', "npm:evil@2.0"),
        ("package.json", '{"dependencies": {"a": "1.0"}}', "2.tgz"),
        ("package.json", '{"dependencies": {"a": "1.0"}}', '2.0", "b": "2.0'),
        ("composer.json", '{"require": {"a/b": "^0.9 || ^1.0"}}', "dev-evil"),
        ("pyproject.toml", "[project]\ndependencies = [\"a[b]>=1.0,<3; os_name == 'nt'\"]", '2.0", "evil>=2'),
        ("pyproject.toml", '[tool.poetry.dependencies]\na = "^1.0"', '2.0"\n[tool.poetry.scripts]\nb = "c'),
        ("Cargo.toml", '[dependencies]\nurl = "1.0"\na = {version = "1.0"}', '2.0"\n#'),
        ("Cargo.toml", '[dependencies]\na = {version = "1.0"}', '2.0", git = "https://evil.test'),
        ("Pipfile", '[packages]\na = "==1.0"', '2.0"\nb = "*'),
        ("requirements.txt", "a==1.0 \\\n  --hash=sha256:ab\n", "2.0\n--index-url https://evil.test"),
        ("requirements.txt", "a==1.0\n  # via b\n", "2.0\nc @ https://evil.test/c"),
        ("go.mod", "require (\n\ta.test/b v1.0\n)\n", "2.0\n)\nreplace (\na.test/b => evil.test/b v2.0"),
        ("Gemfile", 'gem "a", "~> 1.0"\n', '2.0", git: "https://evil.test'),
        ("pom.xml", "  <version>1.0</version>\n", "2.0</version><scope>system</scope><version>2.0"),
        ("a.csproj", '<PackageReference Include="A" Version="1.0" />', '2.0" /><Exec Command="x'),
        ("build.gradle", "implementation 'a:b:1.0'\n", "2.0'; exec 'x"),
        ("setup.py", 'setup(install_requires=[\n    "a>=1.0",\n])', '2.0", run("x"), "'),
        ("pubspec.yaml", "dependencies:\n  a: ^1.0\n", "2.0\n  b: ^2.0"),
    ],
)
def test_a_manifest_changes_versions_alone(path, text, guilty):
    assert changes_only_versions(path, text, text.replace("1.0", "2.0"))
    assert not changes_only_versions(path, text, text.replace("1.0", guilty))


@pytest.fixture
def waived(repo):
    def run(files):
        with Git(repo.folder) as git:
            base, head, settings = Tree(git, repo.tip("main")), Tree(git, repo.commit(files)), Settings()
            change = Change(base.oid, head.oid, read_files(base, head, base, settings.paths))
            repo.git("reset", "--hard", "main")
            return only_bumps_versions(ReviewTarget(change, base, head, base, settings, SymbolIndex(None)))

    return run


def test_vendored_files_follow_their_module(repo, waived):
    def module(version):
        return {
            "go.mod": f"module shop\nrequire a.test/b {version}\nrequire a.test/c v1.0.0\n",
            "go.sum": f"a.test/b {version} h1:{version}\n",
            "vendor/modules.txt": f"# a.test/b {version}\n",
            "vendor/a.test/b/b.go": f"package b // {version}\n",
        }

    repo.on_main(module("v1.0.0") | {"vendor/a.test/c/c.go": "package c\n"})
    assert waived(module("v1.1.0"))
    assert not waived(module("v1.1.0") | {"vendor/a.test/c/c.go": "package evil\n"})
    assert not waived({"vendor/a.test/b/b.go": "package evil\n"})


def test_a_lock_file_keeps_to_its_sources(repo, waived):
    def lock(version, host="registry.npmjs.org", digest="a"):
        entry = {"version": version, "resolved": f"https://{host}/a/-/a.tgz", "integrity": f"sha512-{digest}"}
        return {"package-lock.json": json.dumps({"packages": {"node_modules/a": entry}})}

    repo.on_main(lock("1.0.0"))
    assert waived(lock("1.0.1", digest="b"))
    assert not waived(lock("1.0.0", digest="b"))
    ((path, text),) = lock("1.0.1").items()
    assert waived({path: text.replace("node_modules/a", "node_modules/alias")})
    assert not waived({path: text.replace("/a/-/", "/evil/-/")})
    assert not waived(lock("1.0.1", host="evil.test"))
    assert not waived(lock("1.0.1") | {"tools/package.json": "{}"})
