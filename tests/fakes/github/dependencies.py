"""Dependency review, which is off until a test sets `hub.dependency_changes` to a list."""

from .rest import Route, page_of
from .wire import Refusal


def compare(hub, request):
    if hub.dependency_changes is None:
        raise Refusal(403, "Forbidden")
    return page_of(hub, request, hub.dependency_changes)


def dependency(name, version, *advisories, **fields):
    """An entry of `hub.dependency_changes`. Each advisory is its id and its severity."""
    vulnerabilities = [
        {
            "severity": severity,
            "advisory_ghsa_id": ghsa,
            "advisory_summary": f"Code execution in {name}",
            "advisory_url": f"https://github.com/advisories/{ghsa}",
        }
        for ghsa, severity in advisories
    ]
    usual = {"change_type": "added", "manifest": "requirements.txt", "ecosystem": "pip", "scope": "runtime"}
    unknown = dict.fromkeys(("package_url", "license", "source_repository_url"))
    return {"name": name, "version": version, "vulnerabilities": vulnerabilities} | usual | unknown | fields


ROUTES = [Route("GET", r"/dependency-graph/compare/[0-9a-f]{40}\.\.\.[0-9a-f]{40}", compare)]
