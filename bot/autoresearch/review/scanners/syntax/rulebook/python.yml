# The keys are described in ../catalogue.py. Each rule's `bad` and `good` run as its test.

- rule: command-injection
  calls: system|popen
  of: os
  bad: os.system(request.args["a"])
  good: os.system("1")
- rule: command-injection
  calls: system|popen
  of: ''
  needs: from os import
  bad: from os import system; system(request.args["a"])
  good: from os import system; system("1")
- rule: command-injection
  calls: getoutput|getstatusoutput|create_subprocess_shell|exec_command
  bad: subprocess.getoutput(request.args["a"])
  good: subprocess.getoutput("1")
- rule: command-injection
  calls: run|call|check_call|check_output|Popen
  of: subprocess|sp
  reads: argv
  bad: subprocess.run(request.args["a"], shell=True)
  good: subprocess.run("1", shell=True)
- rule: command-injection
  calls: run|call|check_call|check_output|Popen
  of: ''
  reads: argv
  needs: from subprocess
  bad: from subprocess import run; run(request.args["a"], shell=True)
  good: from subprocess import run; run("1", shell=True)
- rule: sql-injection
  calls: execute|executemany|executescript|exec_driver_sql|raw|RawSQL
  bad: c.execute("SELECT a FROM t WHERE n = " + request.args["a"])
  good: c.execute("SELECT a FROM t WHERE n = " + "1")
- rule: sql-injection
  calls: read_sql|read_sql_query|fetch|fetchrow|fetchval|query|text
  bad: pd.read_sql("SELECT a FROM t WHERE n = " + request.args["a"], c)
  good: pd.read_sql("SELECT a FROM t WHERE n = " + "1", c)
- rule: code-injection
  calls: eval|exec
  of: '|builtins'
  bad: eval(request.args["a"])
  good: eval("1")
- rule: template-injection
  calls: render_template_string|from_string
  bad: render_template_string(request.args["a"])
  good: render_template_string("1")
- rule: template-injection
  calls: Template
  of: '|jinja2'
  needs: (?:from|import) (?:jinja2|mako)
  bad: from jinja2 import Template; Template(request.args["a"])
  good: from jinja2 import Template; Template("1")
- rule: untrusted-deserialisation
  calls: loads?
  of: pickle|marshal|dill
  bad: pickle.loads(request.args["a"])
  good: pickle.loads("1")
- rule: path-traversal
  calls: open|send_file|FileResponse
  of: '|io|os|codecs|flask|aiofiles'
  bad: open(request.args["a"])
  good: open("1")
- rule: path-traversal
  calls: remove|unlink|rmdir|listdir|rmtree|copy|copyfile|move
  of: os|shutil
  bad: os.remove(request.args["a"])
  good: os.remove("1")
- rule: path-traversal
  calls: (?:read|write)_(?:text|bytes)|unlink
  of: .+
  reads: receiver
  bad: Path(request.args["a"]).read_text()
  good: Path("1").read_text()
- rule: request-forgery
  calls: get|post|put|patch|delete|head
  of: requests|httpx|(?:requests|httpx|aiohttp)\.\w*(?:Session|Client)\(\)
  bad: requests.get(request.args["a"])
  good: requests.get("1")
- rule: request-forgery
  calls: get|post|put
  of: (?:http_)?client
  needs: import (?:httpx|aiohttp)
  bad: import httpx; client.get(request.args["a"])
  good: import httpx; client.get("1")
- rule: request-forgery
  calls: request
  of: requests|httpx|(?:requests|httpx|aiohttp)\.\w*(?:Session|Client)\(\)
  reads: second
  bad: requests.request("GET", request.args["a"])
  good: requests.request("GET", "1")
- rule: request-forgery
  calls: urlopen|urlretrieve
  bad: urlopen(request.args["a"])
  good: urlopen("1")
- rule: open-redirect
  calls: redirect|HttpResponseRedirect|RedirectResponse
  bad: redirect(request.args["a"])
  good: redirect("1")

- rule: cross-site-scripting
  calls: HTMLResponse|Markup|mark_safe|SafeString
  keyword: content
  html: always
  bad: HTMLResponse(content=f"<p>{request.query_params['a']}</p>")
  good: HTMLResponse(content=f"<p>{html.escape(request.query_params['a'])}</p>")
- rule: cross-site-scripting
  calls: format_html
  html: always
  bad: format_html(f"<p>{request.GET['a']}</p>")
  good: format_html("<p>{}</p>", request.GET["a"])
- rule: cross-site-scripting
  calls: (?:Streaming)?HttpResponse(?:BadRequest|NotFound|Forbidden|ServerError|Gone)?|make_response
  keyword: content
  html: by default
  bad: HttpResponse("Hello " + request.GET["a"])
  good: HttpResponse("Hello " + request.GET["a"], content_type="text/plain")
- rule: cross-site-scripting
  calls: Response
  needs: &flask (?:from|import) (?:flask|quart|bottle|werkzeug)\b
  keyword: response
  html: by default
  bad: from flask import Response; Response("Hello " + request.args["a"])
  good: from flask import Response; Response(request.args["a"], mimetype="application/json")
- rule: cross-site-scripting
  calls: Response|StreamingResponse
  keyword: content|text|body
  html: if declared
  bad: web.Response(text="Hello " + request.query["a"], content_type="text/html")
  good: web.Response(text="Hello " + request.query["a"])
- rule: cross-site-scripting
  calls: write|finish|set_data
  of: self|r|res|resp|response|self\.response(?:\.out)?
  html: by default
  bad: self.write("Hello " + self.get_argument("a"))
  good: self.write("Hello " + xhtml_escape(self.get_argument("a")))
- rule: cross-site-scripting
  calls: write
  of: self\.wfile
  html: if markup
  bad: self.wfile.write(("<p>" + parse_qs(self.path)["a"][0]).encode())
  good: self.wfile.write(b"<p>Hello")
- rule: cross-site-scripting
  node: {kind: return_statement}
  needs: (?:from|import) (?:flask|quart|bottle)\b|HTMLResponse|\.route\(
  html: if a view
  bad: |
    @app.route("/<name>")
    def hello(name):
        return f"Hello {name}", 200
  good: |
    @app.route("/<name>")
    def hello(name):
        return {"hello": name}, 200
- rule: cross-site-scripting
  sets: data|content|body|text
  of: r|res|resp|response
  needs: Response|make_response
  html: if markup
  bad: resp = make_response(); resp.data = "<p>" + request.args["a"]
  good: resp = make_response(); resp.data = "<p>" + escape(request.args["a"])
- rule: cross-site-scripting
  sets: body
  of: ""
  needs: statusCode
  html: if declared
  bad: 'r = {"statusCode": 200, "headers": {"Content-Type": "text/html"}, "body": "<p>" + event["body"]}'
  good: 'r = {"statusCode": 200, "body": "<p>" + event["body"]}'
- rule: cross-site-scripting
  calls: render_template_string
  reads: nothing
  has: ['\{\{(\w{1,40})\|safe\}\}(?s:.*)^\1=request\.(?:args|form|values|json|cookies|headers)']
  bad: render_template_string("<p>{{ a|safe }}</p>", a=request.args["a"])
  good: render_template_string("<p>{{ a }}{{ b|safe }}</p>", a=request.args["a"], b=LOGO)

- rule: xpath-injection
  calls: xpath|E?XPath|ETXPath
  keyword: _path|path|query
  bad: tree.xpath("//user[@name='%s']" % request.args["a"])
  good: tree.xpath("//user[@name=$name]", name=request.args["a"])
- rule: xpath-injection
  calls: find|findall|findtext|iterfind|evaluate
  of: (?!re$|regex$|soup$).+
  needs: lxml|xml\.etree|ElementTree
  bad: from lxml import etree; root.findall(f".//user[@name='{request.args['a']}']")
  good: from lxml import etree; text.find(request.args["a"])
- rule: xpath-injection
  calls: select|iter_select
  of: elementpath
  reads: second
  bad: elementpath.select(root, "//user[@name='" + request.args["a"] + "']")
  good: elementpath.select(root, "//user[@name=$a]", variables=request.args)

- rule: ldap-injection
  calls: search|paged_search
  of: (?!re$|regex$).+
  reads: second
  keyword: search_filter
  needs: &ldap (?i:ldap|activedirectory|\((?:uid|cn|mail|sAMAccountName|userPrincipalName|objectClass)=)
  bad: ldap.search(BASE, f"(uid={request.form['a']})")
  good: ldap.search(BASE, f"(uid={escape_filter_chars(request.form['a'])})")
- rule: ldap-injection
  calls: search(?:_ext)?(?:_st?)?
  of: (?!re$|regex$).+
  reads: third
  keyword: filterstr
  needs: *ldap
  bad: c.search_s(BASE, ldap.SCOPE_SUBTREE, "(uid=%s)" % request.form["a"])
  good: c.search_s(BASE, ldap.SCOPE_SUBTREE, filter_format("(uid=%s)", [request.form["a"]]))
- rule: ldap-injection
  calls: search(?:_ext)?(?:_st?)?|(?:simple_bind|bind|modify|delete|add)_s
  of: (?!re$|regex$).+
  keyword: search_base|base|who|dn
  needs: *ldap
  bad: ldap.simple_bind_s(f"uid={request.form['a']},dc=example", password)
  good: ldap.simple_bind_s(f"uid={escape_dn_chars(request.form['a'])},dc=example", password)
- rule: ldap-injection
  calls: Connection
  reads: second
  keyword: user
  needs: ldap3
  bad: ldap3.Connection(server, user=f"uid={request.form['a']},dc=example")
  good: ldap3.Connection(server, user=request.form["a"])

- rule: insecure-cookie
  calls: set_cookie|set_signed_cookie|set_secure_cookie
  reads: nothing
  has:
    - &credential ^#?(?:0|key|name)=(?!.{0,80}[cx]srf).{0,80}(?:sess|token|auth(?!or\b)|jwt|(?<![a-z])sid|remember|login|access(?!ib)|refresh|user_?id|secret|api_?key|(?<==)(?:uid|user|username|role|is_?admin)$)
  lacks: \A(?=(?s:.*)^secure=(?!false$|none$|0$))(?=(?s:.*)^httponly=(?!false$|none$|0$))|^\.\.\.|^(?:1|value)=$|^(?:maxage|expires)=0$
  fine_in_development: true
  not_mentions: \]\[.(?:secure|httponly).\] = True
  bad: response.set_cookie("session_id", value, httponly=True)
  good: response.set_cookie("session_id", value, httponly=True, secure=not settings.DEBUG)
- rule: insecure-cookie
  calls: set_cookie|set_signed_cookie|set_secure_cookie
  reads: nothing
  has: [^(?:secure|httponly)=false$, '\A(?=(?s:.*)^secure=false$)(?=(?s:.*)^httponly=false$)|^#(?:1|value)=.{0,80}(?:token|sess|jwt)']
  lacks: "[cx]srf"
  fine_in_development: true
  bad: response.set_cookie(NAME, access_token, httponly=False)
  good: response.set_cookie("theme", value, httponly=False)
- rule: insecure-cookie
  sets: Set-Cookie
  to: '[\w-]{0,40}(?:sess|token|auth|jwt|sid)[\w-]{0,40}=(?!;|.*httponly.*;secure|.*;secure.*httponly|.*max-age=0|.*;\{|.*\}\{).*'
  reads: nothing
  fine_in_development: true
  bad: self.send_header("Set-Cookie", f"session={key}; HttpOnly")
  good: self.send_header("Set-Cookie", f"session={key}; HttpOnly; Secure")
- rule: insecure-cookie
  weakness: insecure-cookie-risk
  calls: set_cookie|set_signed_cookie|set_secure_cookie
  reads: nothing
  has: [^secure=false$]
  fine_in_development: true
  bad: response.set_cookie(name, value, secure=False)
  good: response.set_cookie("theme", value)
- rule: insecure-cookie
  sets: (?:SESSION|REMEMBER|JWT|AUTH)_COOKIE_(?:SECURE|HTTP_?ONLY)|CSRF_COOKIE_SECURE|JWT_AUTH_(?:SECURE|HTTPONLY)
  to: "false|0"
  reads: nothing
  fine_in_development: true
  bad: app.config["SESSION_COOKIE_HTTPONLY"] = False
  good: CSRF_COOKIE_HTTPONLY = False
- rule: insecure-cookie
  calls: add_middleware|Middleware
  reads: nothing
  has: ["^0=.{0,40}sessionmiddleware$", ^httpsonly=false$]
  fine_in_development: true
  bad: app.add_middleware(SessionMiddleware, secret_key=key, https_only=False)
  good: app.add_middleware(SessionMiddleware, secret_key=key, https_only=True)
- rule: insecure-cookie
  sets: secure|httponly
  of: (?i:(?!.*[cx]srf).*(?:cookie|morsel).*)
  to: "false"
  reads: nothing
  fine_in_development: true
  bad: cookie["session"]["httponly"] = False
  good: cookie["session"]["httponly"] = True

- rule: weak-randomness
  calls: &draws random|randint|randrange|choices?|sample|getrandbits|randbytes|uniform|normalvariate|gauss
  of: _?random|(?:np|numpy)\.random|(?:random\.)?Random\(.*\)
  needs: \A(?!(?s:.*)(?:Random|secure\w{0,9}) import random\b)
  reads: nothing
  makes_secret: true
  bad: reset_token = "".join(random.choices(ALPHABET, k=32))
  good: delay = random.uniform(0, 1)
- rule: weak-randomness
  calls: *draws
  of: r|rnd|rand|rng|rd
  needs: import random as r
  reads: nothing
  makes_secret: true
  bad: import random as rnd; password = rnd.sample(ALPHABET, 12)
  good: import random as rnd; winners = rnd.sample(people, 12)
- rule: weak-randomness
  calls: *draws
  of: ""
  needs: from random import (?!SystemRandom\n)
  reads: nothing
  makes_secret: true
  bad: from random import randint; otp = randint(100000, 999999)
  good: from secrets import choice; otp = choice(DIGITS)
- rule: weak-randomness
  calls: *draws
  of: self\._?(?:rng|rand|random)
  needs: \A(?!(?s:.*)SystemRandom)(?s:.*)\bRandom\(
  reads: nothing
  makes_secret: true
  bad: self.rng = Random(); token = self.rng.getrandbits(64)
  good: self.rng = SystemRandom(); token = self.rng.getrandbits(64)

- rule: jwt-unverified
  calls: decode|decode_complete|verify
  of: &jwt (?i:|.*jw[ts].*)
  needs: (?i:jwt|jose)
  reads: nothing
  has: ['^verify(?:signature)?=(?:false|0)$']
  # Reading the issuer to choose a key, or the expiry to refresh a token of one's own, trusts nothing.
  not_mentions: &peeks \A(?!(?s:.*)(?:request|user|\bsub\b|role|abort|raise|40[13]|(?:claims|payload|decoded)\n))(?s:.*)(?:\[|get\()["'](?:exp|iss|kid)["']
  not_before: &verifies (?:jw[ts]\w{0,9}\.|[ =])decode\([^()]{0,200},|(?:verify|validate)(?:\w{0,20}(?:token|jwt|signature))?\(
  bad: 'claims = jwt.decode(token, options={"verify_signature": False})'
  good: claims = jwt.decode(token, key, algorithms=["HS256"])
- rule: jwt-unverified
  calls: decode|decode_complete|verify
  of: *jwt
  needs: (?i:jwt|jose)
  reads: nothing
  has: ['^(?:algorithms|2)=[\[(].{0,200}\bnone\b']
  bad: jwt.decode(token, key, algorithms=["HS256", "none"])
  good: jwt.decode(token, key, algorithms=["HS256"])
- rule: jwt-unverified
  weakness: jwt-unverified-risk
  calls: get_unverified_claims
  reads: nothing
  not_mentions: *peeks
  not_before: *verifies
  bad: user = jwt.get_unverified_claims(token)["sub"]
  good: issuer = jwt.get_unverified_claims(token)["iss"]
- rule: jwt-unverified
  weakness: jwt-expiry-ignored
  calls: decode|decode_complete
  of: *jwt
  reads: nothing
  has: [^verifyexp=false$]
  lacks: ^verifysignature=false$
  bad: 'jwt.decode(token, key, algorithms=["HS256"], options={"verify_exp": False})'
  good: 'jwt.decode(token, key, algorithms=["HS256"], options={"verify_exp": True})'
- rule: jwt-unverified
  weakness: jwt-algorithm-trusted
  calls: decode|decode_complete
  of: *jwt
  reads: nothing
  has: ['^algorithms=\[?(?:alg(?:orithm)?\]|[\w.()]{1,80}?[\[(]alg[\]),])']
  mentions: get_unverified_header\(
  not_mentions: \bnot in\b|!=|alg\w{0,6}\W{0,3} (?:in|==)
  bad: jwt.decode(token, key, algorithms=[jwt.get_unverified_header(token)["alg"]])
  good: jwt.decode(token, keys[jwt.get_unverified_header(token)["kid"]], algorithms=["RS256"])
- rule: jwt-unverified
  weakness: jwt-claim-ignored
  calls: decode|decode_complete
  of: *jwt
  reads: nothing
  has: ["^verify(?:aud|iss|nbf)=false$"]
  lacks: ^verifysignature=false$
  bad: 'jwt.decode(token, key, algorithms=["HS256"], options={"verify_aud": False})'
  good: jwt.decode(token, key, algorithms=["HS256"], audience="shop")
- rule: jwt-unverified
  sets: JWT_VERIFY(?:_SIGNATURE)?
  to: "false"
  reads: nothing
  fine_in_development: true
  bad: 'JWT_AUTH = {"JWT_VERIFY": False}'
  good: 'JWT_AUTH = {"JWT_VERIFY": True}'

- rule: open-cors
  calls: add_middleware|Middleware|CORSMiddleware|CORSConfig|cors
  reads: nothing
  has: [^allowcredentials=true$, '^alloworigins?=(?:.{0,300}[\[(,])?\*(?:[\]),]|$)|^alloworiginregex=\^?(?:https?\??://)?\.[*+]\$?$']
  fine_in_development: true
  bad: app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)
  good: app.add_middleware(CORSMiddleware, allow_origins=["*"])
- rule: open-cors
  calls: CORS|cross_origin|init_app
  reads: nothing
  has: [^supportscredentials=true$]
  lacks: ^origins?=(?!(?:.{0,300}[\[(,])?\.?\*(?:[\]),]|$))|^\.\.\.|^resources=[a-z_]
  not_mentions: CORS_(?:ORIGINS|RESOURCES)
  fine_in_development: true
  bad: CORS(app, supports_credentials=True)
  good: CORS(app, origins=["https://example.com"], supports_credentials=True)
- rule: open-cors
  sets: CORS_ALLOW_ALL_ORIGINS|CORS_ORIGIN_ALLOW_ALL|CORS_ORIGINS|CORS_ALLOWED_ORIGIN_REGEXES
  to: true|\[?\^?(?:https?\??://)?\.?\*\$?,?\]?
  reads: nothing
  mentions: CORS_(?:ALLOW|SUPPORTS)_CREDENTIALS\W{1,6}True
  fine_in_development: true
  bad: CORS_ALLOW_ALL_ORIGINS = True; CORS_ALLOW_CREDENTIALS = True
  good: CORS_ALLOW_ALL_ORIGINS = True; CORS_ALLOW_CREDENTIALS = False
- rule: open-cors
  sets: CORS_SUPPORTS_CREDENTIALS
  to: "true"
  needs: \A(?!(?s:.*)CORS_(?:ORIGINS|RESOURCES))(?s:.*)\bCORS\(app\)
  reads: nothing
  fine_in_development: true
  bad: app.config["CORS_SUPPORTS_CREDENTIALS"] = True; CORS(app)
  good: app.config["CORS_SUPPORTS_CREDENTIALS"] = True; CORS(app, origins=KNOWN)
- rule: open-cors
  calls: setup
  of: aiohttp_cors
  reads: nothing
  has: ['^\*=.{0,300}allow_credentials=true']
  fine_in_development: true
  bad: 'aiohttp_cors.setup(app, defaults={"*": ResourceOptions(allow_credentials=True)})'
  good: 'aiohttp_cors.setup(app, defaults={SITE: ResourceOptions(allow_credentials=True)})'
- rule: open-cors
  sets: Access.Control.Allow.Origin
  mentions: Allow.Credentials\W{1,12}true
  not_mentions: origin\W{0,3} (?:==|!=|in|not in) |origin\.endswith
  fine_in_development: true
  bad: |
    response.headers["Access-Control-Allow-Origin"] = request.headers.get("Origin", "*")
    response.headers["Access-Control-Allow-Credentials"] = "true"
  good: |
    response.headers["Access-Control-Allow-Origin"] = "https://example.com"
    response.headers["Access-Control-Allow-Credentials"] = "true"
