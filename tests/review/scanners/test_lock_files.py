import json

import pytest

from autoresearch.repo.locks.reading import read_pins

NPM, PYPI, GEMS = "registry.npmjs.org", "files.pythonhosted.org", "rubygems.org"
TARBALL = "https://HOST/left/-/left-VERSION.tgz"
ENTRY = {"version": "VERSION", "resolved": TARBALL, "integrity": "sha512-HASH"}
CRATE = '[[package]]\nname = "left"\nversion = "VERSION"\n'
FILES = '[{file = "left-VERSION.tar.gz", hash = "sha256:HASH"}]\n'
POETRY_SOURCE = '[package.source]\ntype = "legacy"\nurl = "https://HOST/simple"\n'
BERRY = '__metadata:\n  cacheKey: 8\n"left@npm:^1":\n  version: VERSION\n  resolution: "left@npm:VERSION{}"\n  checksum: HASH\n'
PNPM = "packages:\n  {}:\n    resolution: {{integrity: sha512-HASH, tarball: '" + TARBALL + "'}}\n"
LOCKS = {
    "npm": (
        "package-lock.json",
        NPM,
        json.dumps({"packages": {"": {}, "node_modules/left": ENTRY}}, indent=1),
    ),
    "npm 1": (
        "package-lock.json",
        NPM,
        json.dumps({"dependencies": {"a": {"dependencies": {"left": ENTRY}}}}),
    ),
    "yarn": (
        "yarn.lock",
        NPM,
        f'# v1\n\nleft@^1:\n  version "VERSION"\n  resolved "{TARBALL}"\n  integrity sha512-HASH\n',
    ),
    "berry": ("yarn.lock", NPM, BERRY.format(f"::__archiveUrl={TARBALL}")),
    "pnpm": ("pnpm-lock.yaml", NPM, PNPM.format("left@VERSION")),
    "pnpm 5": ("pnpm-lock.yaml", NPM, PNPM.format("/left/VERSION_react@18.0.0")),
    "uv": (
        "uv.lock",
        PYPI,
        CRATE
        + 'source = {registry = "https://pypi.org/simple"}\nsdist = {url = "https://HOST/left-VERSION.tar.gz", hash = "sha256:HASH"}\n',
    ),
    "poetry": ("poetry.lock", "pypi.org", f"{CRATE}files = {FILES}{POETRY_SOURCE}"),
    "poetry 1": ("poetry.lock", "pypi.org", f"{CRATE}{POETRY_SOURCE}[metadata.files]\nLeft = {FILES}"),
    "cargo": (
        "Cargo.lock",
        "index.crates.io",
        CRATE + 'source = "sparse+https://HOST/"\nchecksum = "HASH"\n',
    ),
    "go": ("go.sum", "", "left vVERSION h1:HASH\nleft vVERSION/go.mod h1:same\n"),
    "composer": (
        "composer.lock",
        "api.github.com",
        json.dumps(
            {
                "packages": [
                    {
                        "name": "left",
                        "version": "VERSION",
                        "dist": {"url": "https://HOST/repos/a/left/zipball/HASH", "reference": "HASH"},
                    }
                ]
            }
        ),
    ),
    "pipenv": (
        "Pipfile.lock",
        "pypi.org",
        json.dumps(
            {
                "_meta": {"sources": [{"name": "a", "url": "https://HOST/simple"}]},
                "default": {"left": {"version": "==VERSION", "hashes": ["sha256:HASH"]}},
            }
        ),
    ),
    "bundler": (
        "Gemfile.lock",
        GEMS,
        "GEM\n  remote: https://HOST/\n  specs:\n    left (VERSION)\n      right (>= 1)\n\nCHECKSUMS\n  left (VERSION) sha256=HASH\n",
    ),
}


def lock(kind, folder="", version="1.0.0", host=None, digest="aaaa"):
    name, usual, text = LOCKS[kind]
    text = text.replace("VERSION", version).replace("HOST", host or usual).replace("HASH", digest)
    return {f"{folder or kind}/{name}": text}


def every(**changes):
    return {path: text for kind in LOCKS for path, text in lock(kind, **changes).items()}


def found(scan):
    assert not scan.unread and not scan.notes
    return {hit.path.partition("/")[0]: (hit.rule, hit.severity) for hit in scan.hits}


def test_each_format(repo, scanned):
    repo.on_main(every())
    assert found(scanned(every(digest="bbbb"))) == dict.fromkeys(LOCKS, ("changed-hash", "HIGH"))
    hosted = LOCKS.keys() - {"go"}
    assert found(scanned(every(host="mirror.test"))) == dict.fromkeys(hosted, ("changed-source", "MEDIUM"))
    assert found(scanned(every(host="mirror.test", digest="bbbb")))["npm"] == ("changed-source", "HIGH")
    assert found(scanned(every(version="1.0.1", digest="bbbb"))) == {}


def test_an_upgrade_of_the_format_is_quiet_and_hides_nothing(repo, scanned):
    pairs = {"npm 1": "npm", "pnpm 5": "pnpm", "poetry 1": "poetry", "yarn": "berry"}
    repo.on_main(every())
    for digest, expected in [("aaaa", set()), ("bbbb", pairs.keys() - {"yarn"})]:
        files = {p: text for old, new in pairs.items() for p, text in lock(new, old, digest=digest).items()}
        assert found(scanned(files)).keys() == expected


def test_another_package_of_the_same_registry_is_another_source(repo, scanned):
    repo.on_main(lock("npm"))
    ((path, text),) = lock("npm").items()
    assert not scanned({path: text.replace(NPM, "registry.yarnpkg.com").replace("sha512", "sha1")}).hits
    (hit,) = scanned({path: text.replace("/left/-/", "/evil/-/").replace("sha512", "sha1")}).hits
    assert (hit.severity, hit.line) == ("HIGH", 4)


def test_a_later_wheel_is_quiet(repo, scanned):
    repo.on_main(lock("uv"))
    ((path, text),) = lock("uv").items()
    wheel = 'wheels = [{url = "https://%s/left.whl", hash = "sha256:cccc"}]\n'
    assert not scanned({path: text + wheel % PYPI}).hits
    assert scanned({path: text + wheel % "mirror.test"}).hits[0].severity == "HIGH"


def test_a_large_file_blocks_without_a_key_unless_it_is_ignored(repo, cli):
    def large(digest):
        return {path: "# padding\n" * 210_000 + text for path, text in lock("yarn", digest=digest).items()}

    repo.on_main(large("aaaa"))
    repo.commit(large("bbbb"))
    run = cli("security", "--no-model", "--base", "main")
    assert run.status == 1 and "left 1.0.0 keeps its version" in run.out
    repo.configure("paths: {ignore: yarn/}\n")
    assert cli("security", "--no-model", "--base", "main").status == 0


def test_a_broken_file_is_unread_and_can_be_mended(repo, scanned):
    repo.on_main(lock("npm") | {"uv/uv.lock": "<<<"})
    scan = scanned({"npm/package-lock.json": "[1]"} | lock("uv"))
    assert [path for path, _ in scan.unread] == ["npm/package-lock.json"]


@pytest.mark.parametrize("kind", LOCKS)
def test_each_format_gives_one_pin(kind):
    ((path, text),) = lock(kind).items()
    assert [(name, version.lstrip("v")) for name, version in read_pins(path, text)] == [("left", "1.0.0")]
