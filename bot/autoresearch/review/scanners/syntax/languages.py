"""Where request data enters, and how code is put together, in each language."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from autoresearch.review.scanners.syntax import components

WEB_RULES = ("cross-site-scripting", "xpath-injection", "ldap-injection", "open-cors")


@dataclass(frozen=True)
class Language:
    name: str
    """Also the name of its file of rules."""
    calls: tuple[str, ...]
    """The kinds of node that call a function or constructor."""
    assignments: dict[str, tuple[str, str]]
    """For each kind of node, the fields for the target and the value."""
    functions: tuple[str, ...]
    sources: str
    """How an expression for request or event data begins."""
    prose: tuple[str, ...]
    """The kinds of node whose text is not code."""
    more_sources: str = "(?!)"
    """Those that count only for `WEB_RULES`. A redirect to the page's own address is harmless."""


_SIDES = ("left", "right")

_PYTHON = Language(
    name="python",
    calls=("call",),
    assignments={
        "assignment": _SIDES,
        "augmented_assignment": _SIDES,
        "for_statement": _SIDES,
        "named_expression": ("name", "value"),
    },
    functions=("function_definition", "lambda"),
    sources=r"""(?:self\.|flask\.)?(?:request|req)\.
            (?:args|form|values|json|get_json|data|get_data|cookies|headers|files|query_string|referrer
              |GET|POST|FILES|COOKIES|body|query|query_params|path_params|match_info|params)\b
        | self\.get_(?:query_|body_)?argument\(
        | (?:\w+\.)*parse_qs\([\w.(]*self\.path\b
        | event(?:\[|\.get\()["'](?:body|headers|queryStringParameters|pathParameters)["']""",
    more_sources=r"""(?:self\.|flask\.)?request\.
            (?:url|path|full_path|origin|user_agent|post|rel_url\.query|forms)\b
        | request\.(?:META|environ)(?:\[|\.get\()["'](?:HTTP_|QUERY_STRING|PATH_INFO)""",
    prose=("comment", "string_content"),
)

_JAVASCRIPT = Language(
    name="javascript",
    calls=("call_expression", "new_expression"),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": _SIDES,
        "augmented_assignment_expression": _SIDES,
        "for_in_statement": _SIDES,
    },
    functions=("function_declaration", "function_expression", "arrow_function", "method_definition"),
    sources=r"""(?:req|request|ctx|ctx\.request|c\.req)\??\.
            (?:query|params?|body|headers?|cookies|url|originalUrl|nextUrl|json\(|formData\(|get\()
        | event\.(?:body|headers|queryStringParameters|pathParameters)\b
        | (?:github\.)?context\.payload\.[\w.?]*\b(?:title|body|message|head\.ref)\b
        | (?:window\.|document\.)?location\.(?:hash|search)\b""",
    prose=("comment", "string_fragment"),
    more_sources=r"""(?:req|request|ctx|ctx\.request)\.(?:path\b|payload\b|text\(|header\()
        | (?:window\.|document\.)?location\.href\b
        | document\.(?:URL|documentURI|referrer)\b | window\.name\b | (?:window|document)\.location$
        | use(?:Search)?Params\( | useLocation\(\)\.(?:hash|search)\b
        | (?:router|useRouter\(\)|(?:this\.)?\$?route|context)\.query\b | (?:props\.)?searchParams\b""",
)

_GO = Language(
    name="go",
    calls=("call_expression",),
    assignments={
        "short_var_declaration": _SIDES,
        "assignment_statement": _SIDES,
        "range_clause": _SIDES,
        "var_spec": ("name", "value"),
        "const_spec": ("name", "value"),
    },
    functions=("function_declaration", "method_declaration", "func_literal"),
    sources=r"""(?:r|req|request|c\.Request)\.
            (?:URL\.(?:Query|Path|RawQuery)|(?:Post)?Form(?:Value)?|PathValue|Header|Body|Referer|UserAgent)\b
        | (?:chi\.)?URLParam\( | mux\.Vars\(
        | (?:c|ctx)\.(?:(?:Default)?(?:Query|PostForm)|Params?|QueryParam|FormValue|GetHeader)\(""",
    prose=("comment",),
)

_JAVA = Language(
    name="java",
    calls=("method_invocation", "object_creation_expression"),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": _SIDES,
        "enhanced_for_statement": ("name", "value"),
    },
    functions=("method_declaration", "constructor_declaration", "lambda_expression"),
    sources=r"""\w*(?:req|[rR]equest)\.
            get(?:Parameter(?:Values)?|Header|QueryString|PathInfo|RequestURI|Cookies)\(""",
    prose=("line_comment", "block_comment", "string_fragment"),
)

_GRAMMARS = {
    **dict.fromkeys((".py", ".pyw"), ("python", _PYTHON)),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", _JAVASCRIPT)),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", _JAVASCRIPT)),
    **dict.fromkeys(components.SUFFIXES, ("javascript", _JAVASCRIPT)),
    ".tsx": ("tsx", _JAVASCRIPT),
    ".go": ("go", _GO),
    ".java": ("java", _JAVA),
}


def language_of(path: str) -> tuple[str, Language] | None:
    """Ast-grep's name for the grammar, and our rules."""
    return _GRAMMARS.get(PurePosixPath(path).suffix)
