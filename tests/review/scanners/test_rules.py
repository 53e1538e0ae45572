"""A vulnerable and a safe example of each of our own rules."""

import pytest

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.matches import Version
from autoresearch.review.scanners.syntax import rules

SCRIPT = "const cp = require('child_process');\napp.get('/', async (req, res) => {\n%s\n});\n"
FRAMES = {
    "py": "import subprocess\n\ndef view(other):\n    %s\n",
    "js": SCRIPT,
    "ts": SCRIPT,
    "tsx": SCRIPT,
    "go": 'package a\nimport "github.com/dop251/goja"\nfunc h(r *http.Request, other string) {\n%s\n}\n',
    "java": "import javax.script.ScriptEngine;\nclass A { void h(HttpServletRequest request, String other) {\n%s\n} }\n",
}
COMMAND, SQL, CODE = "command-injection CRITICAL", "sql-injection HIGH", "code-injection CRITICAL"
TLS = "tls-unverified MEDIUM"

# Each row has what is expected, the code with a gap, and what makes it vulnerable and safe.
# fmt: off
PYTHON = [
    (COMMAND, 'host = request.args["h"]\n    os.system(f"ping {§}")', "host", "shlex.quote(host)"),
    (COMMAND, 'h = request.form.get("h", "").strip()\n    subprocess.run(§)', '"ping " + h, shell=True', '["ping", h]'),
    (COMMAND, 'subprocess.run(["sh", "-c", §])', 'request.json["c"]', '"echo $0", request.json["c"]'),
    (COMMAND, 'os.popen("ls %s" % §)', 'event["queryStringParameters"]["d"]', "FOLDER"),
    (SQL, 'n = §\n    q = "SELECT a FROM t WHERE n = {}".format(n)\n    c.execute(q)', 'request.GET["n"]', 'int(request.GET["n"])'),
    (SQL, 'q = "SELECT a FROM t"\n    if other:\n        q += §\n    c.execute(q, args)', '" WHERE a = " + request.args["a"]', '" WHERE a = ?"'),
    (SQL, 'n = request.args["n"]\n    try:\n        n = §\n    except ValueError:\n        return\n    db.execute(text(f"DELETE FROM t WHERE n = {n}"))', "n.strip()", "int(n)"),
    (SQL, 'ids = request.args.getlist("i")\n    c.execute("SELECT a FROM t WHERE i IN (%s)" % ",".join(§), ids)', "ids", '"?" for _ in ids'),
    (SQL, "§.execute(request.json)", "cursor", "use_case"),
    (CODE, '§(request.args["e"])', "eval", "ast.literal_eval"),
    ("template-injection HIGH", "render_template_string(§)", '"Hi " + request.args["n"]', '"Hi {{ n }}", n=request.args["n"]'),
    ("untrusted-deserialisation CRITICAL", "§.loads(request.data)", "pickle", "json"),
    ("path-traversal HIGH", 'name = request.args["f"]\n    open(os.path.join(ROOT, §))', "name", "secure_filename(name)"),
    ("path-traversal HIGH", 'p = (ROOT / request.args["f"]).resolve()\n    if §:\n        p.read_text()', "p.exists()", "p.is_relative_to(ROOT)"),
    ("request-forgery HIGH", 'u = request.args["u"]\n    requests.get(§)', 'f"https://{u}/a"', 'f"https://api.example.com/{u}"'),
    ("open-redirect MEDIUM", 'redirect(§request.args.get("next"))', "", '"/items/" + '),
    ("command-injection MEDIUM", "os.system(§)", "other", '"ls"'),
]
SCRIPTS = [
    (COMMAND, "const { host } = req.query;\ncp.§;", "exec(`ping ${host}`)", "execFile('ping', [host])"),
    (COMMAND, "cp.spawn('ls', [req.body.dir], { shell: § });", "true", "false"),
    (COMMAND, "§.exec(req.query.c);", "cp", "pattern"),
    (SQL, "const id = §;\nawait db.query('SELECT a FROM t WHERE id = ' + id);", "req.params.id", "Number(req.params.id)"),
    (SQL, "await prisma.§;", "$queryRawUnsafe(`SELECT a FROM t WHERE n = ${req.body.n}`)", "$queryRaw`SELECT a FROM t WHERE n = ${req.body.n}`"),
    (SQL, "db.query(`SELECT a FROM t ORDER BY ${§}`);", "req.query.by || 'a'", "req.query.by === 'a' ? 'a' : 'b'"),
    (SQL, "db.query(`SELECT a FROM t WHERE i IN (${req.body.ids§.join(',')})`);", "", ".map(() => '?')"),
    (SQL, "db.query('SELECT a FROM t', () => db.query('SELECT b FROM t WHERE n = ' + §));", "req.query.n", "1"),
    (CODE, "§(req.body.text);", "eval", "JSON.parse"),
    (CODE, "new Function('a', §);", "'return ' + req.query.f", "'return a'"),
    ("code-injection MEDIUM", "vm.runInNewContext(§);", "other", "'1 + 1'"),
    (TLS, "new https.Agent({ rejectUnauthorized: § });", "false", "true"),
    (TLS, "process.env.NODE_TLS_REJECT_UNAUTHORIZED = §;", "'0'", "'1'"),
]
GO = [
    (COMMAND, 'h := r.URL.Query().Get("h")\nexec.Command(§)', '"sh", "-c", "ping "+h', '"ping", h'),
    (COMMAND, 'exec.CommandContext(ctx, §)', 'r.FormValue("c")', "other"),
    (SQL, 'n := chi.URLParam(r, "n")\ndb.Query(§)', 'fmt.Sprintf("SELECT a FROM t WHERE n = %s", n)', '"SELECT a FROM t WHERE n = ?", n'),
    (SQL, 'n, _ := §(r.FormValue("n"))\ndb.ExecContext(ctx, fmt.Sprintf(`DELETE FROM t WHERE n = %v`, n))', "url.QueryUnescape", "strconv.Atoi"),
    ("sql-injection MEDIUM", 'const table = "t"\ndb.Query("SELECT a FROM " + §)', "other", "table"),
    (CODE, "vm.RunString(§)", 'r.FormValue("s")', '"1 + 1"'),
    ("template-injection HIGH", 'template.New("a").Parse(§)', 'r.FormValue("t")', "other"),
    (TLS, "c := &tls.Config{InsecureSkipVerify: §}", "true", "false"),
]
JAVA = [
    (COMMAND, 'String h = request.getParameter("h");\nRuntime.getRuntime().exec(§);', '"ping " + h', 'new String[] {"ping", h}'),
    (COMMAND, 'new ProcessBuilder(§, request.getHeader("h"));', '"bash", "-c"', '"ping"'),
    (SQL, 's.executeQuery("SELECT a FROM t WHERE n = " + §(request.getParameter("n")));', "String.valueOf", "Integer.parseInt"),
    (SQL, 'StringBuilder q = new StringBuilder("SELECT a FROM t");\nq.append(" WHERE n = ").append(§);\nc.prepareStatement(q.toString());', 'request.getParameter("n")', '"?"'),
    (CODE, "engine.eval(§);", 'request.getParameter("s")', '"1 + 1"'),
    (TLS, "c.setHostnameVerifier((host, session) -> §);", "true", "host.equals(other)"),
    (TLS, "new X509TrustManager() { public void checkServerTrusted(X509Certificate[] c, String t) { § } };", "/* all */", "real.checkServerTrusted(c, t);"),
]
HANDLERS = [
    ("py", '@app.route("/<§n>")\ndef view(n):\n    os.system(f"kill {n}")\n', "", "int:"),
    ("py", '@app.route("/<§n>")\ndef view(n):\n    os.system(f"kill {n}")\n', "", "any(web, db):"),
    ("py", '@router.get("/")\nasync def view(n: § = None):\n    os.system(f"kill {n}")\n', "str", "int"),
    ("java", 'class A { void h(@RequestParam § n) { Runtime.getRuntime().exec("kill " + n); } }', "String", "long"),
    ("ts", "import { exec } from 'child_process';\nclass A { h(@Query('n') n: §) { exec('kill ' + n); } }", "string", "number"),
]
# fmt: on
TABLES = {"py": PYTHON, "js": SCRIPTS, "ts": SCRIPTS, "tsx": SCRIPTS, "go": GO, "java": JAVA}


def found(suffix, code):
    matches = rules.read([Version(f"app.{suffix}", Document(code))]).matches
    return [f"{match.hit.rule} {match.hit.severity}" for match in matches if not match.harmless]


@pytest.mark.parametrize(
    ("suffix", "expected", "code", "vulnerable", "safe"),
    [(suffix, *row) for suffix, table in TABLES.items() for row in table],
)
def test_a_rule_tells_vulnerable_from_safe(suffix, expected, code, vulnerable, safe):
    assert found(suffix, FRAMES[suffix] % code.replace("§", vulnerable)) == [expected]
    assert found(suffix, FRAMES[suffix] % code.replace("§", safe)) == []


@pytest.mark.parametrize(("suffix", "code", "vulnerable", "safe"), HANDLERS)
def test_a_handlers_parameter_is_request_data_unless_it_is_a_number(suffix, code, vulnerable, safe):
    assert found(suffix, code.replace("§", vulnerable)) == [COMMAND]
    assert found(suffix, code.replace("§", safe)) == []


@pytest.mark.parametrize(
    "code",
    [
        'def a():\n    c = request.args["c"]\ndef b(c):\n    os.system(c)\n',
        '@mock.patch("a.b")\ndef a(c: str):\n    os.system(c)\n',
        'def a():\n    os.system(lookup(request.args["c"]))\n',
        'def a():\n    c = request.args["c"]\n    if c not in KNOWN:\n        abort(400)\n    os.system(c)\n',
    ],
)
def test_input_that_may_be_safe_is_not_high(code):
    assert found("py", code) == ["command-injection MEDIUM"]


def test_very_long_chains_are_survived():
    doubled = 'def a():\n    c = request.args["c"]\n' + "    c = c + c\n" * 40 + "    os.system(c)\n"
    assert found("py", doubled) == [COMMAND]
    assert found("js", "eval(" + "a + " * 3000 + "req.query.a)") == [CODE]
