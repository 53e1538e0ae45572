"""Where each package manager keeps the user's settings, and which of them name a mirror."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autoresearch.sandbox.installations import real_path
from autoresearch.sandbox.mirrors.filter import MirrorFilter, Shape
from autoresearch.sandbox.mirrors.formats import (
    BUNDLER,
    INI,
    MAVEN,
    PAIRS,
    TOML,
    YAML,
    YARNRC,
    SettingsFormat,
)

_BUNDLER_MIRROR = r"BUNDLE_MIRROR__[^@]+"


@dataclass(frozen=True)
class SettingsFile:
    name: str
    """In the sandbox's home folder. Unlike a variable, it leaves a project's own settings first."""
    format: SettingsFormat
    sources: Sequence[Path]
    """The later override the earlier."""
    shape: Shape


def _named(env: Mapping[str, str], variable: str, *usual: Path) -> list[Path]:
    """The file that the variable names, in either case, or else the usual ones."""
    value = env.get(variable) or env.get(variable.lower())
    return [Path(value)] if value else list(usual)


def _config_home(keep: MirrorFilter) -> Path:
    return _named(keep.env, "XDG_CONFIG_HOME", keep.home / ".config")[0]


def _system_files(keep: MirrorFilter, name: str) -> list[Path]:
    return [Path(folder, name) for folder in (keep.env.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")]


def _prefix_of(keep: MirrorFilter, program: str, *, follow: bool) -> list[Path]:
    found = shutil.which(program, path=keep.env.get("PATH", ""))
    return [(real_path(Path(found)) if follow else Path(found)).parent.parent] if found else []


def _pip_files(keep: MirrorFilter) -> list[Path]:
    named = _named(keep.env, "PIP_CONFIG_FILE")
    if named == [Path(os.devnull)]:
        return []
    own = [keep.home / ".pip/pip.conf", _config_home(keep) / "pip/pip.conf"]
    return [
        *_system_files(keep, "pip/pip.conf"),
        Path("/etc/pip.conf"),
        *([] if any(map(os.path.exists, named)) else own),
        *(prefix / "pip.conf" for prefix in _prefix_of(keep, "python3", follow=False)),
        *named,
    ]


def _python(keep: MirrorFilter) -> Iterator[SettingsFile]:
    common: dict[str, Shape] = {
        "(extra-)?index-url": keep.addresses,
        "find-links": keep.links,
        "no-index": keep.plain,
    }
    pip = {**common, "proxy": keep.address, "cert": keep.certificates, "trusted-host": keep.plain}
    yield SettingsFile(".config/pip/pip.conf", INI, _pip_files(keep), {"global|install|download|wheel": pip})

    uv: dict[str, Shape] = {
        **common,
        "index": {"url": keep.address, "name|default|explicit|format": keep.plain},
        "index-strategy|native-tls|system-certs|allow-insecure-host": keep.plain,
    }
    system = [*filter(os.path.exists, _system_files(keep, "uv/uv.toml")), Path("/etc/uv/uv.toml")]
    usual = (
        ()
        if keep.env.get("UV_NO_CONFIG") in ("1", "true")
        else (system[0], _config_home(keep) / "uv/uv.toml")
    )
    yield SettingsFile(
        ".config/uv/uv.toml", TOML, _named(keep.env, "UV_CONFIG_FILE", *usual), {**uv, "pip": uv}
    )

    source = {"url": keep.address, "ca_certs": keep.certificates, "verify_ssl|type": keep.plain}
    files = _named(keep.env, "PDM_CONFIG_FILE", _config_home(keep) / "pdm/config.toml")
    named = {f"(?!(?:{'|'.join(source)})$).*": source}
    yield SettingsFile(".config/pdm/config.toml", TOML, files, {"pypi": {**source, **named}})


def _javascript(keep: MirrorFilter) -> Iterator[SettingsFile]:
    env, home = keep.env, keep.home
    npm = {
        r"(@[\w.-]+:)?registry|(https-)?proxy": keep.address,
        "cafile": keep.certificates,
        "strict-ssl|no-?proxy|replace-registry-host": keep.plain,
    }
    prefixes = _named(env, "NPM_CONFIG_PREFIX", *_prefix_of(keep, "node", follow=True))
    files = [
        *_named(
            env, "NPM_CONFIG_GLOBALCONFIG", Path("/etc/npmrc"), *(prefix / "etc/npmrc" for prefix in prefixes)
        ),
        *_named(env, "NPM_CONFIG_USERCONFIG", home / ".npmrc"),
    ]
    yield SettingsFile(".npmrc", PAIRS, files, npm)
    yield SettingsFile(".config/pnpm/rc", PAIRS, [_config_home(keep) / "pnpm/rc"], npm)
    yield SettingsFile(".yarnrc", YARNRC, [Path("/usr/local/share/.yarnrc"), home / ".yarnrc"], npm)

    yarn: Shape = {
        "npmRegistryServer|https?Proxy": keep.address,
        "npmScopes": {".*": {"npmRegistryServer": keep.address}},
        "(httpsCa|ca)FilePath": keep.certificates,
        "unsafeHttpWhitelist|enableStrictSsl": keep.plain,
    }
    yield SettingsFile(".yarnrc.yml", YAML, [home / ".yarnrc.yml"], yarn)

    registry: Shape = (keep.address, {"url": keep.address})
    bun: Shape = {"install": {"registry": registry, "scopes": {".*": registry}, "cafile": keep.certificates}}
    yield SettingsFile(
        ".bunfig.toml", TOML, [home / ".bunfig.toml", _config_home(keep) / ".bunfig.toml"], bun
    )


def _go_settings(keep: MirrorFilter) -> dict[str, Shape]:
    return {
        "GOPROXY": keep.go_proxies,
        "GOSUMDB": keep.go_checksums,
        "GO(NOPROXY|NOSUMDB|PRIVATE|INSECURE)": keep.plain,
    }


def _cargo(keep: MirrorFilter) -> SettingsFile:
    folder = _named(keep.env, "CARGO_HOME", keep.home / ".cargo")[0]

    def directory(text: str) -> str:
        return keep.directory(str(folder.parent / text))

    source = {"registry": keep.address, "directory|local-registry": directory, "replace-with": keep.plain}
    shape: Shape = {
        "source": {"[^@]*": source},
        "registries": {".*": {"index": keep.address, "protocol": keep.plain}},
        "http": {"proxy": keep.address, "cainfo": keep.certificates},
    }
    return SettingsFile(".cargo/config.toml", TOML, [folder / "config.toml", folder / "config"], shape)


def _maven(keep: MirrorFilter) -> SettingsFile:
    repository: Shape = {
        "url": keep.address,
        "id|mirrorOf|layout|blocked": keep.plain,
        "releases|snapshots": {"enabled": keep.plain},
    }
    profile: Shape = {
        "id": keep.plain,
        "activation": {"activeByDefault": keep.plain},
        "repositories|pluginRepositories": {".*": repository},
    }
    shape: Shape = {
        "mirrors": {"mirror": repository},
        "proxies": {"proxy": {"id|active|protocol|host|port|nonProxyHosts": keep.plain}},
        "profiles": {"profile": profile},
        "activeProfiles": {"activeProfile": keep.plain},
    }
    own = keep.home / ".m2/settings.xml"
    shared = [prefix / "conf/settings.xml" for prefix in _prefix_of(keep, "mvn", follow=True)]
    return SettingsFile(".m2/settings.xml", MAVEN, [own] if os.path.exists(own) else shared, shape)  # noqa: PTH110 (it never raises)


def settings_files(keep: MirrorFilter) -> Iterator[SettingsFile]:
    env, home = keep.env, keep.home
    yield from _python(keep)
    yield from _javascript(keep)
    go = _named(env, "GOENV", _config_home(keep) / "go/env")
    yield SettingsFile(".config/go/env", PAIRS, go, _go_settings(keep))
    yield _cargo(keep)
    yield _maven(keep)
    bundler = _named(
        env, "BUNDLE_USER_CONFIG", _named(env, "BUNDLE_USER_HOME", home / ".bundle")[0] / "config"
    )
    shape = {_BUNDLER_MIRROR: keep.address, "BUNDLE_SSL_CA_CERT": keep.certificates}
    yield SettingsFile(".bundle/config", BUNDLER, bundler, shape)
    yield SettingsFile(".gemrc", YAML, [Path("/etc/gemrc"), home / ".gemrc"], {":sources": keep.address})


def variables(keep: MirrorFilter) -> Shape:
    """The environment variables that say the same."""

    def certificates(text: str) -> str:
        return keep.certificates(text) if text.startswith("/") else ""

    return {
        "(?i)(HTTPS?|ALL)_PROXY|NPM_CONFIG_(HTTPS_)?PROXY|(PIP|CARGO_HTTP|YARN_HTTPS?)_PROXY": keep.address,
        r"(?i)(NPM_CONFIG|BUN_CONFIG|COREPACK_NPM|YARN)_(@[\w.-]+:)?REGISTRY": keep.address,
        "YARN_NPM_REGISTRY_SERVER": keep.address,
        rf"CARGO_REGISTRIES_\w+_INDEX|PDM_PYPI_URL|{_BUNDLER_MIRROR}": keep.address,
        "(PIP|UV)_(EXTRA_)?INDEX_URL|UV_(DEFAULT_)?INDEX": keep.addresses,
        "PIP_FIND_LINKS": keep.links,
        "UV_FIND_LINKS": lambda text: ",".join(filter(None, map(keep.links, text.split(",")))),
        "(?i)NO_PROXY|PIP_(TRUSTED_HOST|NO_INDEX)|UV_(NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|INDEX_STRATEGY)"
        "|NPM_CONFIG_(NOPROXY|STRICT_SSL)|YARN_UNSAFE_HTTP_WHITELIST": keep.plain,
        "(?i)SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS|PIP_CERT|NPM_CONFIG_CAFILE"
        "|(GIT_SSL|CARGO_HTTP)_CAINFO": certificates,
        **_go_settings(keep),
    }
