"""Published advisories among other tools' results, and which dependencies they leave unchecked."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from autoresearch.domain.hits import Extent, Hit, Scan
from autoresearch.repo.manifests import is_lock_file, is_manifest, line_naming, lock_files_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import list_names

VULNERABLE_COMPONENT = 1395
_ADVISORY = re.compile(r"(?:CVE|PYSEC|RUSTSEC|GO|OSV|MAL)-\d{4}-\d|GHSA(?:-\w{4}){3}|SNYK-(?!CC-)")
# These do nothing else, in every common ecosystem. So even an empty report says that they looked.
_LOOKUP_TOOLS = ("sarif:osv-scanner", "sarif:grype", "sarif:dependency-check")
# As osv-scanner and Trivy name it.
_PACKAGE = re.compile(r"Package '(@?[^'@]+)@([^']*)'|Package: (\S+)\s+Installed Version: (\S+)")
# The other manifests give ranges of versions, which only a lock file settles.
_NAMES_VERSIONS = re.compile(r"(?:^|/)(?:go\.mod|pom\.xml|packages\.config)$|\.txt$")
_SUBJECT = "Dependencies"
_MOST_NAMED = 20


def lasting_name(hit: Hit, aliases: Iterable[str | None]) -> str:
    """Empty if it is no advisory. A tool goes over to the CVE's id once there is one, and GitHub's stays."""
    if not (_ADVISORY.match(hit.rule) or hit.source.lower() in _LOOKUP_TOOLS):
        return ""
    return min((name for name in aliases if name and name.startswith("GHSA-")), default=hit.rule)


def _placed(target: ReviewTarget, hits: Iterable[Hit]) -> tuple[Hit, ...]:
    """Most tools name only the file. One that locks two versions of a package has one advisory for both."""

    @cache
    def line_of(path: str, package: str, version: str) -> int:
        return line_naming(package, version, target.head.text(path))

    others, by_identity = [], dict[str, Hit]()
    for hit in hits:
        if not hit.is_fact:
            others.append(hit)
        elif first := by_identity.get(hit.identity):
            if hit.title not in first.description:
                by_identity[hit.identity] = replace(first, description=f"{first.description} {hit.title}")
        elif hit.line == 1 and (found := _PACKAGE.search(hit.description)):
            line = line_of(hit.path, found[1] or found[3], found[2] or found[4] or "")
            by_identity[hit.identity] = replace(hit, line=line, end_line=line)
        else:
            by_identity[hit.identity] = hit
    return (*others, *by_identity.values())


def _lock_files(target: ReviewTarget, manifest: str) -> set[str]:
    """In a workspace, the lock file is in a folder above."""
    parts = manifest.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(len(parts)))
    paths = {posixpath.join(folder, name) for folder in folders for name in lock_files_of(manifest)}
    return {path for path in paths if path in target.head.blobs}


def _extent(target: ReviewTarget, scan: Scan) -> Extent:
    files = [file.path for file in target.change.files if not file.ignored]
    if not (paths := [path for path in files if is_manifest(path) or is_lock_file(path)]):
        return Extent(_SUBJECT, True, "The scope holds no manifest or lock file.")
    reported = {hit.path: hit.source for hit in scan.hits if hit.is_fact and hit.source in scan.finished}
    general = {source for source in scan.finished if source.lower() in _LOOKUP_TOOLS}
    tools = " and ".join(sorted(source.removeprefix("sarif:") for source in general | set(reported.values())))
    if not tools:
        return Extent(
            _SUBJECT,
            False,
            f"No advisories were looked up for {list_names(paths, _MOST_NAMED)}. "
            "Give the audit the SARIF report of a tool such as osv-scanner.",
        )

    def is_checked(path: str) -> bool:
        locks = _lock_files(target, path)
        is_pinned = locks or is_lock_file(path) or _NAMES_VERSIONS.search(path)
        return bool(general and is_pinned) or any(each in reported for each in (path, *locks))

    said = f"Advisories come from the report of {tools}."
    if not (left := [path for path in paths if not is_checked(path)]):
        return Extent(_SUBJECT, True, f"{said} It does not list the files in which it found none.")
    remedy = "Commit a lock file for each." if general else "Add the report of osv-scanner."
    return Extent(
        _SUBJECT, False, f"{said} Nothing shows that it read {list_names(left, _MOST_NAMED)}. {remedy}"
    )


def with_dependencies(target: ReviewTarget, reports: Scan) -> Scan:
    """`reports` is what an audit's SARIF files hold."""
    return replace(reports, hits=_placed(target, reports.hits), extent=(_extent(target, reports),))
