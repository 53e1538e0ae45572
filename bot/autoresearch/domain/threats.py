"""The categories that a security review covers."""

from autoresearch.values import Choice


class Owasp(Choice):
    """The OWASP Top 10 of 2025."""

    A01 = "Broken Access Control"
    A02 = "Security Misconfiguration"
    A03 = "Software Supply Chain Failures"
    A04 = "Cryptographic Failures"
    A05 = "Injection"
    A06 = "Insecure Design"
    A07 = "Authentication Failures"
    A08 = "Software or Data Integrity Failures"
    A09 = "Security Logging and Alerting Failures"
    A10 = "Mishandling of Exceptional Conditions"


class Stride(Choice):
    SPOOFING = "Spoofing"
    TAMPERING = "Tampering"
    REPUDIATION = "Repudiation"
    DISCLOSURE = "Information Disclosure"
    DENIAL = "Denial of Service"
    ELEVATION = "Elevation of Privilege"


_BY_CWE = {
    (77, 78, 88, 94, 95, 1336): (Owasp.A05, Stride.ELEVATION),
    (74, 79, 89, 90, 643): (Owasp.A05, Stride.TAMPERING),
    (22, 200, 377, 918): (Owasp.A01, Stride.DISCLOSURE),
    (601,): (Owasp.A01, Stride.SPOOFING),
    (250, 269, 732): (Owasp.A01, Stride.ELEVATION),
    (295, 297, 798): (Owasp.A07, Stride.SPOOFING),
    (319, 326, 327, 328): (Owasp.A04, Stride.DISCLOSURE),
    (489, 611): (Owasp.A02, Stride.DISCLOSURE),
    (494, 502, 829): (Owasp.A08, Stride.TAMPERING),
    (1104, 1357, 1395): (Owasp.A03, Stride.TAMPERING),
}


def categories_of(cwe: int | None) -> tuple[Owasp | None, Stride | None]:
    """For the weaknesses that scanners report."""
    return next((pair for numbers, pair in _BY_CWE.items() if cwe in numbers), (None, None))
