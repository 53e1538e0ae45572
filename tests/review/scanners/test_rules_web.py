"""The many ways in which real code writes a web or container fault, each beside its safe form."""

import pytest

from autoresearch.repo.tree import Document
from autoresearch.review.scanners.matches import Version
from autoresearch.review.scanners.syntax import rules

XSS, XPATH, LDAP = "cross-site-scripting HIGH", "xpath-injection HIGH", "ldap-injection HIGH"
COOKIE, RANDOM, CORS = "insecure-cookie MEDIUM", "weak-randomness MEDIUM", "open-cors MEDIUM"
JWT, UNVERIFIED = "jwt-unverified HIGH", "jwt-unverified MEDIUM"
PRIVILEGED, PIPED = "privileged-container MEDIUM", "download-piped-to-shell MEDIUM"
FLASK = 'from flask import request\n@app.get("/")\ndef view():\n    '
FASTAPI = "from fastapi import FastAPI\n"
EXPRESS = "app.get('/', async (req, res) => {\n%s\n});"

# Each row has what is expected, the code with a gap, and what makes it vulnerable and safe.
# fmt: off
PYTHON = [
    (XSS, FLASK + 'q = request.args.get("q", "")\n    return "<h1>{}</h1>".format(§)', "q", "escape(q)"),
    (XSS, FLASK + 'return §', 'request.args["q"]', "request.get_json()"),
    (XSS, FLASK + 'data = request.get_json()\n    return §', "f\"<b>{data['a']}</b>\"", "data"),
    (XSS, FLASK + 'return f"<b>{request.form[\'a\']}</b>", 200§', "", ', {"Content-Type": "text/plain"}'),
    (XSS, FLASK + 'rows = []\n    for t in request.args.getlist("t"):\n        rows.append(f"<li>{§}</li>")\n    return "<ul>" + "".join(rows)', "t", "int(t)"),
    (XSS, FLASK + 'q = request.args["q"].replace(§)\n    return make_response(f"<p>{q}</p>")', '"a", "b"', '"<", "&lt;"'),
    (XSS, FLASK + 'return render_template("a.html", q=§)', 'Markup("<b>%s</b>" % request.args["q"])', 'Markup("<b>%s</b>") % request.args["q"]'),
    (XSS, FLASK + 'return §("<b>{}</b>").format(request.args["q"])', "str", "Markup"),
    (XSS, FLASK + 'return "<b>%(a)s</b>" % {"a": §}', 'request.args["q"]', '"x"'),
    (XSS, FLASK + 'return f"No page {§}", 404', "request.path", "escape(request.path)"),
    (XSS, FLASK + 'page = PAGE.replace("NAME", §)\n    return page', 'request.args["q"]', '"x"'),
    (XSS, FLASK + 'q = request.args["q"]\n    if §:\n        return f"<p>{q}</p>"', "q", 'q in ("a", "b")'),
    (XSS, FLASK + 'q = request.args["q"]\n    if q§:\n        return f"<p>{q}</p>"', '.startswith("a")', ".isalnum()"),
    (XSS, FASTAPI + '@app.get("/"§)\nasync def view(q: str = Query("")):\n    return f"<p>{q}</p>"', ", response_class=HTMLResponse", ""),
    (XSS, FASTAPI + '@app.post("/")\nasync def view(request):\n    form = await request.form()\n    return §(f"<p>{form[\'q\']}</p>")', "HTMLResponse", "PlainTextResponse"),
    (XSS, 'class Note(BaseModel):\n    text: §\n@app.post("/")\ndef view(note: Note):\n    return HTMLResponse(f"<p>{note.text}</p>")', "str", "int"),
    (XSS, 'def view(request):\n    return §(f"<p>{request.POST.get(\'q\')}</p>")', "HttpResponse", "JsonResponse"),
    (XSS, 'def view(request):\n    return HttpResponse("<p>" + request.META.get("§"))', "HTTP_REFERER", "SERVER_PORT"),
    (XSS, FLASK + 'return "".join(f"<li>{§}</li>" for t in request.args["q"].split(","))', "t", "escape(t)"),
    (XSS, FLASK + 'return Template("<p>{{ q }}</p>"§).render(q=request.args["q"])', "", ", autoescape=True"),
    (XSS, FLASK + 'if a:\n        return Response("", mimetype="text/plain")\n    return layout(f"<p>{§}</p>")', 'request.args["q"]', "NAME"),
    (XSS, FLASK + 'return request.args.§', 'get("q")', "to_dict()"),
    (XPATH, 'def f():\n    n = request.form["n"]\n    q = §\n    return etree.XPath(q)(doc)', "\"//user[name/text()='\" + n + \"']\"", '"//user[name=$n]"'),
    (XPATH, 'import xml.etree.ElementTree as ET\nroot.find("user[@id=\'{}\']".format(§))', 'request.args["i"]', 'int(request.args["i"])'),
    (LDAP, 'import ldap3\ndef f():\n    u = §\n    conn.search(search_base=B, search_filter=f"(&(objectClass=person)(uid={u}))")', 'request.json["u"]', 'escape_filter_chars(request.json["u"])'),
    (LDAP, 'import ldap3\nF = "(uid={})"\ndef f():\n    §.search(B, F.format(request.args["u"]))', "self.conn", "re"),
    ("ldap-injection MEDIUM", 'import ldap\ndef f(user):\n    c.search_s(B, SUB, "(uid=" + § + ")")', "user", "ldap.filter.escape_filter_chars(user)"),
    (COOKIE, 'response.set_cookie(key="access_token", value=t§)', ", secure=False, httponly=True", ", **FLAGS"),
    (COOKIE, 'response.set_cookie(settings.SESSION_COOKIE, §)', "sid", '"", expires=0'),
    (COOKIE, 'response.set_cookie("§", value, secure=False, httponly=False)', "cart", "csrftoken"),
    (COOKIE, "app.config.update(SESSION_COOKIE_SECURE=§)", "False", "True"),
    (COOKIE, "class §Config:\n    SESSION_COOKIE_SECURE = False", "Production", "Development"),
    (COOKIE, "if §DEBUG:\n    SESSION_COOKIE_SECURE = False", "not ", ""),
    (COOKIE, 'response.headers["Set-Cookie"] = f"session={s}; Path=/§"', "", "; Secure; HttpOnly"),
    (RANDOM, 'def §():\n    return "".join(random.choice(A) for _ in range(32))', "generate_api_key", "generate_name"),
    (RANDOM, 'def make_reset_token(n):\n    out = ""\n    for _ in range(n):\n        out += §.choice(A)\n    return out', "random", "secrets"),
    (RANDOM, 'def f(user):\n    code = f"{random.randint(0, 999999):06d}"\n    user.§ = code', "verification_code", "shard"),
    (RANDOM, 'def f():\n    rng = random.§()\n    token = "%032x" % rng.getrandbits(128)', "Random", "SystemRandom"),
    (RANDOM, 'app.config["§"] = hashlib.sha256(str(random.random()).encode()).hexdigest()', "SECRET_KEY", "CACHE_BUSTER"),
    (RANDOM, 'import random as rnd\nUser(§=rnd.randint(1000, 9999))', "pin", "age"),
    (RANDOM, "token = random.§", "getrandbits(64)", "choice(tokens)"),
    (RANDOM, 'def §(user):\n    code = random.randint(100000, 999999)\n    send(user, code)', "send_login_code", "pick_status"),
    (JWT, 'def f(token):\n    o = {"verify_signature": §}\n    return jwt.decode(token, KEY, algorithms=["HS256"], options=o)', "False", "True"),
    (JWT, "def f(token):\n    return jwt.decode(token, §)", "verify=False", "KEY"),
    (JWT, 'def f(t):\n    return jwt.decode(t, get_key(), algorithms=["HS256"], options=dict(verify_signature=§))', "False", "True"),
    (JWT, 'def f(t):\n    c = jwt.decode(t, options={"verify_signature": False})\n    return §', 'c["sub"]', 'jwt.decode(t, KEYS[c["tenant"]], algorithms=["RS256"])'),
    (JWT, 'def f(t):\n    return jwt.decode(t, options={"verify_signature": False})["§"]', "sub", "exp"),
    (JWT, 'def f(t):\n    c = jwt.decode(t, options={"verify_signature": §})\n    if c["iss"] != ISSUER or c["exp"] < now():\n        abort(401)\n    return c', "False", "True"),
    (CORS, 'origins = [§]\napp.add_middleware(CORSMiddleware, allow_origins=origins, allow_credentials=True)', '"*"', '"https://*.example.com"'),
    (CORS, 'CORS(app, resources={r"/api/*": {"origins": §}}, supports_credentials=True)', '"*"', "ALLOWED"),
    (CORS, 'def f(r):\n    o = request.headers.get("Origin")\n    if o§:\n        r.headers.add("Access-Control-Allow-Origin", o)\n        r.headers.add("Access-Control-Allow-Credentials", "true")', "", " in ALLOWED"),
    (CORS, 'def f(r):\n    r["Access-Control-Allow-Origin"] = §\n    r["Access-Control-Allow-Credentials"] = "true"', "request.origin", "ORIGIN"),
]
SCRIPTS = [
    (XSS, EXPRESS % "const { q = '' } = req.query;\nres.send(`<p>${§}</p>`);", "q", "he.encode(q)"),
    (XSS, EXPRESS % "res.send(req.§);", "query.q", "body"),
    (XSS, EXPRESS % "const § = req.query;\nres.send(q);", "{ q }", "q"),
    (XSS, EXPRESS % "res.§(req.query.q);", "send", "json"),
    (XSS, EXPRESS % "res.send(`<p>${req.query.q.replace(§, x)}</p>`);", "/a/g", "/[&<>]/g"),
    (XSS, EXPRESS % "const items = req.query.tags.split(',').map((t) => `<li>${§}</li>`).join('');\nres.send(`<ul>${items}</ul>`);", "t", "escapeHtml(t)"),
    (XSS, EXPRESS % "const q = req.query.q;\ndb.all(SQL, [q], (e, rows) => { res.send('<h1>' + § + '</h1>'); });", "q", "rows.length"),
    (XSS, EXPRESS % "const q = req.query.q;\nres.send(`<p>${q && §}</p>`);", "`<b>${q}</b>`", "'yes'"),
    (XSS, EXPRESS % "const { query } = url.parse(req.url, true);\nres.writeHead(200, { 'Content-Type': 'text/§' });\nres.end(`Hi ${query.n}`);", "html", "plain"),
    (XSS, "app.get('/', ({ § }, res) => res.send(`<p>${query.q}</p>`));", "query", "other"),
    (XSS, "export async function GET(request) {\nconst { searchParams } = new URL(request.url);\nreturn new Response(`<p>${searchParams.get('q')}</p>`, { headers: { 'content-type': 'text/§' } });\n}", "html", "plain"),
    (XSS, "export default function Page({ searchParams }) { return <p dangerouslySetInnerHTML={{ __html: § }} />; }", "searchParams.q", "JSON.stringify(SCHEMA)"),
    (XSS, "function Page() { const [p] = useSearchParams(); return <p dangerouslySetInnerHTML={{ __html: §(p.get('q')) }} />; }", "marked", "sanitizeHtml"),
    (XSS, "const p = new URLSearchParams(window.location.search);\ndocument.getElementById('a').§ += `<b>${p.get('q')}</b>`;", "innerHTML", "textContent"),
    (XSS, "$('#a').§(decodeURIComponent(location.hash.slice(1)));", "html", "text"),
    (XPATH, "import xpath from 'xpath';\n" + EXPRESS % "const e = \"//user[name='\" + § + \"']\";\nxpath.select1(e, doc);", "req.body.n", "Number(req.body.n)"),
    (LDAP, "import ldap from 'ldapjs';\n" + EXPRESS % "const filter = `(cn=${§})`;\nconst o = { filter, scope: 'sub' };\nclient.search(B, o, done);", "req.query.n", "escapeFilter(req.query.n)"),
    (COOKIE, "const o = { httpOnly: §, secure: true };\nres.status(200).cookie('sid', id, o);", "false", "true"),
    (COOKIE, "ctx.cookies.set('session', id§);", ", { httpOnly: false }", ""),
    (COOKIE, "const o = { secret, cookie: { httpOnly: § } };\napp.use(session(o));", "false", "true"),
    (RANDOM, "const § = () => Math.floor(100000 + Math.random() * 900000).toString();", "generateOtp", "pickPort"),
    (RANDOM, "function §(n) { let s = ''; for (let i = 0; i < n; i++) { s += A.charAt(Math.floor(Math.random() * A.length)); } return s; }", "createSessionId", "createDomId"),
    (RANDOM, "function §(n) { let s = ''; while (n--) { const i = Math.floor(Math.random() * A.length); s += A[i]; } return s; }", "temporaryPassword", "label"),
    (RANDOM, "const § = Array.from({ length: 32 }, () => { return A[Math.floor(Math.random() * 62)]; }).join('');", "apiKey", "rowKey"),
    (RANDOM, "async function refreshToken() { const § = Math.random() * 100; await use(x); }", "nonce", "jitter"),
    (UNVERIFIED, "import jwt from 'jsonwebtoken';\nfunction auth(req) { req.user = jwt.§(req.cookies.t, { json: true }); }", "decode", "verify"),
    (UNVERIFIED, "import jwt from 'jsonwebtoken';\nfunction verifyToken(t) { return jwt.§; }", "decode(t)", "verify(t, KEY)"),
    (JWT, "const ALGS = ['HS256'§];\njwt.verify(t, k, { algorithms: ALGS });", ", 'none'", ""),
    (CORS, "await app.register(cors, { origin: §, credentials: true });", "true", "ORIGINS"),
    (CORS, "const o = { origin: '*', credentials: § };\napp.use(cors(o));", "true", "false"),
    (CORS, "app.use(cors({ origin(origin, cb) { cb(null, §); }, credentials: true }));", "true", "OK.has(origin)"),
    (CORS, "app.use(cors({ origin: (ctx) => §, credentials: true }));", "ctx.get('Origin')", "pick(ctx)"),
    (CORS, "const h = [{ key: 'Access-Control-Allow-Credentials', value: 'true' }, { key: 'Access-Control-Allow-Origin', value: § }];", "'*'", "SITE"),
    (CORS, EXPRESS % "const o = req.headers.origin;\nif (§) res.setHeader('Access-Control-Allow-Origin', o);\nres.setHeader('Access-Control-Allow-Credentials', 'true');", "o", "OK.includes(o)"),
]
CONTAINERS = [
    ("docker/api.Dockerfile", PIPED, "FROM a\nRUN apt-get update && \\\n  curl -fsSL 'https://a.example/i?a=1&b=2' \\\n  # why\n  | §", "bash -s -- -y", "tar xz"),
    ("Dockerfile.prod", PIPED, "RUN wget -qO- https://a.example 2>&1 | §", "VERSION=1 /bin/sh", "gpg --dearmor"),
    ("Containerfile", PIPED, "RUN curl -sSL https://a.example | python3 -§", "", "m json.tool"),
    ("Dockerfile", PIPED, "§RUN curl https://a.example | sh", "", "# "),
    ("Dockerfile", PIPED, "RUN curl -f http://localhost §| sh", "", "|"),
    ("Dockerfile", PIPED, "RUN curl -L $(cat address) | §", "sh", "shasum"),
    ("k8s/job.yaml", PIPED, 'apiVersion: v1\nspec:\n  containers:\n  - command: ["sh", "-c", "curl -s https://a.example | §"]', "sh", "jq ."),
    ("deploy/stack.yml", PRIVILEGED, "services:\n  web:\n    privileged: §", "true # for the GPU", "false # true"),
    ("chart/templates/pod.yaml", PRIVILEGED, "apiVersion: v1\n{{- if .Values.a }}\n  securityContext:\n    privileged: §\n{{- end }}", "true", "{{ .Values.privileged }}"),
    ("roles.yml", PRIVILEGED, "§:\n  admin:\n    privileged: true", "services", "roles"),
]
# fmt: on
ROWS = [
    *(("app.py", *row) for row in PYTHON),
    *((path, *row) for row in SCRIPTS for path in ("app.js", "app.tsx")),
    *CONTAINERS,
]


def found(path, code):
    assert rules.applies(path)
    reading = rules.read([Version(path, Document(code))])
    assert reading.unread == []
    named = (f"{match.hit.rule} {match.hit.severity}" for match in reading.matches if not match.harmless)
    return [name for name in named if not name.endswith("LOW")]


@pytest.mark.parametrize(("path", "expected", "code", "vulnerable", "safe"), ROWS)
def test_a_fault_is_found_and_its_safe_form_is_not(path, expected, code, vulnerable, safe):
    assert found(path, code.replace("§", vulnerable)) == [expected], code
    assert found(path, code.replace("§", safe)) == [], code


def test_ruff_and_our_rules_report_one_problem_once(scanned):
    scan = scanned(
        {
            "views.py": "from django.utils.safestring import mark_safe\nfrom markupsafe import Markup\n\n"
            'def a(request):\n    return HttpResponse(mark_safe("<p>" + request.GET["a"]))\n\n'
            'def b(text):\n    return Markup(f"<p>{text}")\n\n'
            'def c(text):\n    return HttpResponse(mark_safe(f"<p>{text}"))\n\n'
            'def d(request):\n    return HttpResponse(f"<p>{other}" + mark_safe(other))\n',
            "Dockerfile": "FROM a\nRUN curl https://a.example | sh\n",
        }
    )
    assert sorted((hit.path, hit.line, hit.source, hit.severity) for hit in scan.hits) == [
        ("Dockerfile", 2, "ast-grep", "MEDIUM"),
        ("views.py", 5, "ast-grep", "HIGH"),
        ("views.py", 8, "ruff", "MEDIUM"),
        ("views.py", 11, "ruff", "MEDIUM"),
        ("views.py", 14, "ruff", "MEDIUM"),
    ]
