"""Where request data enters, and which calls are dangerous, in each language."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal


@dataclass(frozen=True)
class Sink:
    """A dangerous call. Its patterns are regular expressions."""

    rule: str
    names: str
    """The function's or method's own name."""
    on: str = ".*"
    """All that comes before the name, without spaces and the final dot."""
    reads: Literal["first", "second", "last", "receiver", "argv"] = "first"
    """Where the dangerous text is. An `argv` is a program and its arguments, which may start a shell."""
    needs: str = ""
    """Found somewhere in the file, such as an import."""


@dataclass(frozen=True)
class Language:
    calls: tuple[str, ...]
    """The kinds of node that call a function or constructor."""
    assignments: dict[str, tuple[str, str]]
    """For each kind of node, the fields for the target and the value."""
    functions: tuple[str, ...]
    sources: str
    """How an expression for request or event data begins."""
    sinks: tuple[Sink, ...]
    tls_clue: str = ""
    """In every file that `tls` can match."""
    tls: tuple[dict[str, Any], ...] = ()
    """Rules in ast-grep's own form, for certificate checks that are turned off."""


_SIDES = ("left", "right")
_HTTP_CLIENT = r"requests|httpx|(?:requests|httpx|aiohttp)\.\w*(?:Session|Client)\(\)"
_CHILD_PROCESS = r"""|cp|child_?[pP]rocess|shell(?:js)?|require\(["'](?:node:)?child_process["']\)"""

_PYTHON = Language(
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
    sinks=(
        Sink("command-injection", "system|popen", on="os"),
        Sink("command-injection", "system|popen", on="", needs="from os import"),
        Sink("command-injection", "getoutput|getstatusoutput|create_subprocess_shell|exec_command"),
        Sink("command-injection", "run|call|check_call|check_output|Popen", "subprocess|sp", "argv"),
        Sink("command-injection", "run|call|check_call|check_output|Popen", "", "argv", "from subprocess"),
        Sink("sql-injection", "execute|executemany|executescript|exec_driver_sql|raw|RawSQL"),
        Sink("sql-injection", "read_sql|read_sql_query|fetch|fetchrow|fetchval|query|text"),
        Sink("code-injection", "eval|exec", on="|builtins"),
        Sink("template-injection", "render_template_string|from_string"),
        Sink("template-injection", "Template", on="|jinja2", needs=r"(?:from|import) (?:jinja2|mako)"),
        Sink("untrusted-deserialisation", "loads?", on="pickle|marshal|dill"),
        Sink("path-traversal", "open|send_file|FileResponse", on="|io|os|codecs|flask|aiofiles"),
        Sink("path-traversal", "remove|unlink|rmdir|listdir|rmtree|copy|copyfile|move", on="os|shutil"),
        Sink("path-traversal", "(?:read|write)_(?:text|bytes)|unlink", on=".+", reads="receiver"),
        Sink("request-forgery", "get|post|put|patch|delete|head", on=_HTTP_CLIENT),
        Sink("request-forgery", "get|post|put", on="(?:http_)?client", needs="import (?:httpx|aiohttp)"),
        Sink("request-forgery", "request", on=_HTTP_CLIENT, reads="second"),
        Sink("request-forgery", "urlopen|urlretrieve"),
        Sink("open-redirect", "redirect|HttpResponseRedirect|RedirectResponse"),
    ),
)

_JAVASCRIPT = Language(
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
    sinks=(
        Sink(
            "command-injection", "exec(?:Sync|Async|Promise)?", _CHILD_PROCESS, needs="child_process|shelljs"
        ),
        Sink("command-injection", "(?:spawn|execFile)(?:Sync)?", _CHILD_PROCESS, "argv", "child_process"),
        Sink("sql-injection", r"query|execute|exec|raw|whereRaw|prepare|unsafe|\$(?:query|execute)RawUnsafe"),
        Sink("sql-injection", "all|get|run|each", on=r"(?:.*\.)?(?:db|database)"),
        Sink("code-injection", "eval", on="|window|global|globalThis"),
        Sink("code-injection", "Function", on="", reads="last"),
        Sink("code-injection", "runIn(?:New|This)?Context|Script|compileFunction", on="vm"),
    ),
    tls_clue="rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED",
    tls=(
        {"kind": "pair", "regex": r"^\W?(rejectUnauthorized|strictSSL)\W?\s*:\s*false$"},
        {"kind": "assignment_expression", "regex": r"\.rejectUnauthorized\s*=\s*false$"},
        {"kind": "assignment_expression", "regex": r"NODE_TLS_REJECT_UNAUTHORIZED\W{0,2}\s*=\s*\W?0\W?$"},
    ),
)

_GO = Language(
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
    sinks=(
        Sink("command-injection", "Command|CommandContext", on="exec", reads="argv"),
        Sink("sql-injection", "Query|QueryRow|Queryx|QueryRowx|Exec|MustExec|Prepare|Raw|Where"),
        Sink("sql-injection", "(?:Query|QueryRow|Exec|Prepare)(?:Context)?|Get|Select", reads="second"),
        Sink("code-injection", "RunString|DoString|Eval", needs="goja|gopher-lua|yaegi"),
        Sink("template-injection", "Parse", on=r"template\.New\(.*"),
    ),
    tls_clue="InsecureSkipVerify",
    tls=(
        {"kind": "keyed_element", "regex": r"^InsecureSkipVerify\s*:\s*true$"},
        {"kind": "assignment_statement", "regex": r"\.InsecureSkipVerify\s*=\s*true$"},
    ),
)

_JAVA = Language(
    calls=("method_invocation", "object_creation_expression"),
    assignments={
        "variable_declarator": ("name", "value"),
        "assignment_expression": _SIDES,
        "enhanced_for_statement": ("name", "value"),
    },
    functions=("method_declaration", "constructor_declaration", "lambda_expression"),
    sources=r"""\w*(?:req|[rR]equest)\.
            get(?:Parameter(?:Values)?|Header|QueryString|PathInfo|RequestURI|Cookies)\(""",
    sinks=(
        Sink("command-injection", "exec", on=r".*getRuntime\(\)|runtime|rt"),
        Sink("command-injection", "ProcessBuilder|command", reads="argv", needs="ProcessBuilder"),
        Sink("sql-injection", "execute(?:Query|Update|LargeUpdate)?|prepare(?:Statement|Call)|addBatch"),
        Sink("sql-injection", r"create(?:Native|SQL)?Query|query(?:For\w+)?|update"),
        Sink("code-injection", "eval|evaluate", needs="ScriptEngine|GroovyShell"),
        Sink("code-injection", "parseExpression", needs="SpelExpressionParser"),
    ),
    tls_clue="HostnameVerifier|HOSTNAME_VERIFIER|Trust",
    tls=(
        {
            "kind": "method_declaration",
            "all": [
                {"has": {"field": "name", "regex": "^checkServerTrusted$"}},
                {"has": {"field": "body", "not": {"has": {"regex": r"^[^{}/]"}}}},
            ],
        },
        {
            "kind": "method_declaration",
            "regex": r"\bverify\([^)]*SSLSession[^)]*\)\s*\{\s*return true;\s*\}$",
        },
        {"kind": "method_invocation", "regex": r"[hH]ostnameVerifier\(\s*\([^)]*\)\s*->\s*true\s*\)$"},
        {
            "kind": "field_access",
            "regex": r"(NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE$"
            r"|\.ALLOW_ALL_HOSTNAME_VERIFIER$",
        },
        {"kind": "object_creation_expression", "regex": r"^new (NoopHostnameVerifier|TrustAllStrategy)\("},
    ),
)

_GRAMMARS = {
    **dict.fromkeys((".py", ".pyw"), ("python", _PYTHON)),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), ("javascript", _JAVASCRIPT)),
    **dict.fromkeys((".ts", ".mts", ".cts"), ("typescript", _JAVASCRIPT)),
    ".tsx": ("tsx", _JAVASCRIPT),
    ".go": ("go", _GO),
    ".java": ("java", _JAVA),
}


def language_of(path: str) -> tuple[str, Language] | None:
    """Ast-grep's name for the grammar, and our rules."""
    return _GRAMMARS.get(PurePosixPath(path).suffix)
