from autoresearch.domain.findings import Finding


def finding(confirmed=3, path="a.py", line=1, **fields):
    usual = {
        "fingerprint": "0" * 12,
        "gate": "predict",
        "place": {"path": path, "line": line, "end_line": line, "code": "x = 1"},
        "title": "It breaks",
        "description": "For any input.",
        "recommendation": "Mend it.",
        "category": "correctness",
        "severity": "HIGH",
        "confidence": "HIGH",
        "seats": 5,
        "votes": [{"persona": f"P{n}", "position": "confirm", "note": ""} for n in range(confirmed)],
    }
    return Finding.model_validate(usual | fields)
