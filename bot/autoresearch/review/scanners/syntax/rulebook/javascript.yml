# The keys are described in ../catalogue.py. Each rule's `bad` and `good` run as its test.

- rule: command-injection
  calls: exec(?:Sync|Async|Promise)?
  of: '|cp|child_?[pP]rocess|shell(?:js)?|require\(["''](?:node:)?child_process["'']\)'
  needs: child_process|shelljs
  bad: require("child_process").exec(req.query.a)
  good: require("child_process").exec("1")
- rule: command-injection
  calls: (?:spawn|execFile)(?:Sync)?
  of: '|cp|child_?[pP]rocess|shell(?:js)?|require\(["''](?:node:)?child_process["'']\)'
  reads: argv
  needs: child_process
  bad: require("child_process").spawn(req.query.a)
  good: require("child_process").spawn("1")
- rule: sql-injection
  calls: query|execute|exec|raw|whereRaw|prepare|unsafe|\$(?:query|execute)RawUnsafe
  bad: db.query("SELECT a FROM t WHERE n = " + req.query.a)
  good: db.query("SELECT a FROM t WHERE n = " + "1")
- rule: sql-injection
  calls: all|get|run|each
  of: (?:.*\.)?(?:db|database)
  bad: db.all("SELECT a FROM t WHERE n = " + req.query.a)
  good: db.all("SELECT a FROM t WHERE n = " + "1")
- rule: code-injection
  calls: eval
  of: '|window|global|globalThis'
  bad: eval(req.query.a)
  good: eval("1")
- rule: code-injection
  calls: Function
  of: ''
  reads: last
  bad: new Function(req.query.a)
  good: new Function("1")
- rule: code-injection
  calls: runIn(?:New|This)?Context|Script|compileFunction
  of: vm
  bad: vm.runInNewContext(req.query.a)
  good: vm.runInNewContext("1")
- rule: tls-unverified
  needs: rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED
  node:
    kind: pair
    regex: ^\W?(rejectUnauthorized|strictSSL)\W?\s*:\s*false$
  reads: nothing
  bad: 'new Agent({ rejectUnauthorized: false })'
  good: 'new Agent({ rejectUnauthorized: true })'
- rule: tls-unverified
  needs: rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED
  node:
    kind: assignment_expression
    regex: \.rejectUnauthorized\s*=\s*false$
  reads: nothing
  bad: options.rejectUnauthorized = false
  good: options.rejectUnauthorized = true
- rule: tls-unverified
  needs: rejectUnauthorized|strictSSL|NODE_TLS_REJECT_UNAUTHORIZED
  node:
    kind: assignment_expression
    regex: NODE_TLS_REJECT_UNAUTHORIZED\W{0,2}\s*=\s*\W?0\W?$
  reads: nothing
  bad: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
  good: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "1"

- rule: cross-site-scripting
  calls: send
  of: &response (?:res|resp|response)(?:\.(?:status|type|set|header|contentType|cookie)\(.*)?
  html: by default
  bad: res.status(404).send(`No page ${req.params.a}`)
  good: res.type("text/plain").send(`No page ${req.params.a}`)
- rule: cross-site-scripting
  calls: write|end
  of: *response
  html: if markup
  bad: res.end("<p>" + req.query.a)
  good: res.end("<p>" + escapeHtml(req.query.a))
- rule: cross-site-scripting
  calls: send|Response|NextResponse|response
  of: "|h|(?:reply|rep)\\b.*"
  html: if declared
  bad: reply.type("text/html").send(`<p>${request.query.a}</p>`)
  good: reply.send(`<p>${request.query.a}</p>`)
- rule: cross-site-scripting
  sets: body
  of: (?:ctx|context|this)(?:\.response)?
  html: if markup
  bad: ctx.body = `<p>${ctx.query.a}</p>`
  good: "ctx.body = { a: ctx.query.a }"
- rule: cross-site-scripting
  sets: body
  of: ""
  needs: \A(?=(?s:.*)text/html)(?s:.*)\b(?:statusCode|event\.)
  html: if declared
  bad: "const r = { statusCode: 200, headers: { 'Content-Type': 'text/html' }, body: '<p>' + event.body }"
  good: "const r = { statusCode: 200, body: '<p>' + event.body }"
- rule: cross-site-scripting
  sets: innerHTML|outerHTML|srcdoc|__html
  html: always
  bad: "const p = <p dangerouslySetInnerHTML={{ __html: useSearchParams().get('a') }} />"
  good: p.innerHTML = DOMPurify.sanitize(location.hash)
- rule: cross-site-scripting
  calls: write|writeln
  of: (?:.*\.)?document
  html: always
  bad: document.write(decodeURIComponent(location.search))
  good: document.write("<p>Hello</p>")
- rule: cross-site-scripting
  calls: insertAdjacentHTML
  reads: second
  html: always
  bad: p.insertAdjacentHTML("beforeend", new URLSearchParams(location.search).get("a"))
  good: p.insertAdjacentText("beforeend", location.search)
- rule: cross-site-scripting
  calls: html|createContextualFragment|setHTMLUnsafe|bypassSecurityTrustHtml|unsafeHTML|SafeString
  html: always
  bad: c.html(`<p>${c.req.query("a")}</p>`)
  good: c.html(html`<p>${c.req.query("a")}</p>`)
- rule: cross-site-scripting
  calls: append|prepend|after|before|replaceWith
  of: (?:\$|jQuery).*
  html: by default
  bad: $("#list").append("<li>" + location.hash)
  good: $("#list").text(location.hash)

- rule: xpath-injection
  calls: select1?|evaluate|parse|selectNodes|selectSingleNode|selectWithResolver|evaluateXPath\w*|find|get
  needs: (?i:xpath)|libxmljs|selectNodes|selectSingleNode|document\.evaluate
  bad: xpath.select(`//user[@name='${req.query.a}']`, doc)
  good: "xpath.parse('//user[@name=$a]').select({ node: doc, variables: { a: req.query.a } })"

- rule: ldap-injection
  calls: search\w*|findUsers?|parseFilter
  reads: second
  keyword: filter
  needs: &ldap (?i:ldap|activedirectory|\((?:uid|cn|mail|sAMAccountName|userPrincipalName|objectClass)=)
  bad: "ldap.search(base, { scope: 'sub', filter: `(uid=${req.body.a})` })"
  good: "ldap.search(base, { filter: new EqualityFilter({ attribute: 'uid', value: req.body.a }) })"
- rule: ldap-injection
  calls: search\w*|bind|modify|del|find|findUsers?|parseFilter
  needs: *ldap
  bad: ldap.bind(`uid=${req.body.a},dc=example`, password)
  good: ldap.bind(`uid=${escapeDN(req.body.a)},dc=example`, password)

- rule: insecure-cookie
  calls: cookie|setCookie|set|serialize
  of: &jar (?:res|resp|response|reply|rep)(?:\.\w+\(.*)?|(?:.*\.)?cookies(?:\(\))?|\(awaitcookies\(\)\)|cookieStore|cookie
  needs: (?i:cookie)
  reads: nothing
  has:
    - &credential ^#?(?:0|name)=(?!\{|.{0,80}(?:[cx]srf|-control|authenticate|authorization)|x-).{0,80}(?:sess|token|auth(?!or\b)|jwt|(?<![a-z])sid|remember|login|access(?!ib)|refresh|user_?id|secret|api_?key|(?<==)(?:uid|user|username|role|is_?admin)$)
    - ^(?:secure|httponly)=false$
  fine_in_development: true
  bad: "cookies().set({ name: 'session', value, httpOnly: false })"
  good: "res.cookie('XSRF-TOKEN', value, { httpOnly: false, secure: true })"
- rule: insecure-cookie
  calls: cookie|setCookie|serialize
  of: *jar
  reads: nothing
  has: [*credential, "^1="]
  lacks: &protected \A(?=(?s:.*)^secure=)(?=(?s:.*)^httponly=)|^\.\.\.|^2=[^{]|^(?:1|value)=(?:null)?$|^maxage=(?:0|-1)$|^expires=newdate\(0\)
  fine_in_development: true
  bad: res.cookie("token", value)
  good: "res.cookie('token', value, { httpOnly: true, secure: isProduction })"
- rule: insecure-cookie
  calls: set
  # Koa's cookies are left out, as they have both flags by default over HTTPS.
  of: (?:res|response)\.cookies|cookies\(\)|\(awaitcookies\(\)\)|cookieStore
  reads: nothing
  has: [*credential]
  lacks: *protected
  fine_in_development: true
  bad: response.cookies.set("session", value)
  good: response.cookies.set("session", value, options)
- rule: insecure-cookie
  calls: \w*[sS]ession|register
  reads: nothing
  has: ['^(?:secure|httponly)=false$', '^(?:cookie|cookieoptions|keys|name|secret|httponly)=']
  lacks: ^#cookie(?:options)?=\{
  fine_in_development: true
  bad: "app.use(cookieSession({ keys, secure: false }))"
  good: "app.use(cookieSession({ keys, secure: true }))"
- rule: insecure-cookie
  calls: setCookie|setSignedCookie
  of: ""
  reads: nothing
  has: ["^(?:secure|httponly)=false$", "^#?[012]=(?!.{0,80}[cx]srf).{0,80}(?:sess|token|jwt)"]
  fine_in_development: true
  bad: "setCookie(c, 'session', id, { httpOnly: false })"
  good: "setCookie(c, 'theme', name, { httpOnly: false })"
- rule: insecure-cookie
  sets: cookie
  of: document
  to: '[\w-]{0,40}(?<![cx]srf)(?<![cx]srf[_-])(?:session|token|jwt)(?:_?id)?=(?!;|.*secure|.*max-age=0|.*1970|.*;\$\{|.*\}\$\{).*'
  reads: nothing
  bad: document.cookie = `token=${token}; path=/`
  good: document.cookie = "token=; max-age=0"
- rule: insecure-cookie
  node:
    kind: pair
    regex: '^(secure|httpOnly)\s*:\s*false$'
    inside: {kind: object, inside: {kind: pair, has: {field: key, regex: "^cookie(Options)?$"}}}
  needs: \A(?=(?s:.*)[sS]ession)(?s:.*)(?:secure|httpOnly) ?:\s{0,9}false
  reads: nothing
  fine_in_development: true
  bad: "app.use(session({ secret, cookie: { secure: false } }))"
  good: "app.use(session({ secret, cookie: { secure: 'auto' } }))"
- rule: insecure-cookie
  calls: cookie|setCookie|set|serialize
  of: *jar
  needs: (?i:cookie)
  reads: nothing
  has: [^(?:secure|httponly)=false$, '\A(?=(?s:.*)^secure=false$)(?=(?s:.*)^httponly=false$)|^#(?:1|value)=.{0,80}(?:token|sess|jwt)']
  lacks: "[cx]srf"
  fine_in_development: true
  bad: "res.cookie(NAME, accessToken, { httpOnly: false })"
  good: "res.cookie('theme', value, { httpOnly: false })"
- rule: insecure-cookie
  weakness: insecure-cookie-risk
  calls: cookie|setCookie|set|serialize
  of: *jar
  needs: secure
  reads: nothing
  has: [^secure=false$]
  fine_in_development: true
  bad: "res.cookie(name, value, { secure: false })"
  good: res.cookie("theme", value)
- rule: insecure-cookie
  sets: Set-Cookie
  to: \[?[\w-]{0,40}(?:sess|token|auth|jwt|sid)[\w-]{0,40}=(?!;|.*httponly.*;secure|.*;secure.*httponly|.*max-age=0|.*;\$\{|.*\}\$\{).*
  reads: nothing
  fine_in_development: true
  bad: res.setHeader("Set-Cookie", `session=${id}; Path=/`)
  good: res.setHeader("Set-Cookie", `session=${id}; HttpOnly; Secure`)

- rule: weak-randomness
  calls: random|sample|sampleSize|pseudoRandomBytes
  of: Math|_|lodash|crypto
  reads: nothing
  makes_secret: true
  bad: const resetToken = Math.random().toString(36).slice(2)
  good: const key = Math.random().toString(36).slice(2)

- rule: jwt-unverified
  calls: verify|verifyAsync|jwtVerify|expressjwt|expressJwt|jwt|\w*Strategy
  needs: (?i:jwt|jsonwebtoken|jose)
  reads: nothing
  has: ['^algorithms=\[.{0,200}\bnone\b']
  bad: "jwt.verify(token, key, { algorithms: ['HS256', 'none'] })"
  good: "jwt.verify(token, key, { algorithms: ['HS256'] })"
- rule: jwt-unverified
  calls: decode
  needs: jwt-simple
  reads: nothing
  has: [^2=true$]
  bad: require("jwt-simple").decode(token, key, true)
  good: require("jwt-simple").decode(token, key)
- rule: jwt-unverified
  calls: decode
  of: (?:jose\.)?UnsecuredJWT
  reads: nothing
  bad: UnsecuredJWT.decode(token)
  good: jwtVerify(token, key)
- rule: jwt-unverified
  weakness: jwt-expiry-ignored
  sets: ignoreExpiration
  to: "true"
  reads: nothing
  bad: "jwt.verify(token, key, { ignoreExpiration: true })"
  good: "jwt.verify(token, key, { ignoreExpiration: false })"
- rule: jwt-unverified
  weakness: jwt-unverified-risk
  calls: decode
  of: "|(?i:(?:this\\.)?(?:jwt|jsonwebtoken|jwtService))"
  needs: jsonwebtoken|@nestjs/jwt|@fastify/jwt|\bjwt\.decode\(
  reads: nothing
  lacks: ^1=(?!\{)|^secret=
  not_mentions: &peeks (?:\.|await |= |return |\(!?|\n {1,40}+)\w{0,9}verify\w{0,20}[(<](?![^()]{0,200}\)[^;(){}]{0,80}\{\n)|\.kid\b|\A(?!(?s:.*)(?:\breq|user|\bsub\b|role))(?s:.*)\b(?:exp|iss)\b
  bad: req.user = jwt.decode(token)
  good: const { header } = jwt.decode(token); jwt.verify(token, keys[header.kid])
- rule: jwt-unverified
  weakness: jwt-unverified-risk
  # A browser has no key, so only a server is at fault.
  calls: decodeJwt|jwtDecode|jwt_decode
  reads: nothing
  mentions: \b(?:req|request|ctx)\.(?:headers?|cookies|get|user|state)\b
  not_mentions: *peeks
  bad: req.user = decodeJwt(req.cookies.token)
  good: const name = jwtDecode(localStorage.token).name
- rule: jwt-unverified
  weakness: jwt-unverified-risk
  node:
    kind: call_expression
    regex: ^jwt\.decode\(
    inside: {kind: catch_clause, stopBy: end}
    any: [{inside: {kind: return_statement}}, {inside: {kind: assignment_expression}}]
  needs: jwt\.decode\(
  reads: nothing
  bad: try { user = jwt.verify(token, key) } catch { user = jwt.decode(token) }
  good: try { user = jwt.verify(token, key) } catch { log(jwt.decode(token)) }
- rule: jwt-unverified
  weakness: jwt-unverified-risk
  calls: decodeJwt
  needs: \A(?!(?s:.*)(?:localStorage|use client))(?s:.*)\bjose\b
  reads: nothing
  mentions: \b(?:sub|roles?|isAdmin)\b
  not_mentions: *peeks
  bad: const id = jose.decodeJwt(token).sub
  good: const expiry = jose.decodeJwt(token).exp

- rule: open-cors
  sets: origin
  to: \(?(\w+)(?::\w+)?\)?=>\1(?:(?:\|\||\?\?)\*)?|true|\[?\*\]?|\[?/\^?\.[*+]\$?/\]?|(?:(?:function)?\([^{}]*\)(?:=>)?)?\{?(?:return)?\w+\(null,(?:true|origin)\);?\}?|\(?\w+\)?=>(?:origin|[\w.]+\.origin|[\w.]+\(origin\)(?<=get\(origin\)))(?:\|\|\*)?|(?:req|request)\.headers?[.(]origin\)?
  needs: credentials
  reads: nothing
  has: [^credentials=true$]
  fine_in_development: true
  bad: "app.use(cors({ origin: (origin, done) => done(null, true), credentials: true }))"
  good: "app.use(cors({ origin: ['https://example.com'], credentials: true }))"
- rule: open-cors
  calls: cors|enableCors
  reads: nothing
  has: [^credentials=true$]
  lacks: ^origin=|^\.\.\.
  fine_in_development: true
  bad: "app.use(cors({ credentials: true }))"
  good: app.use(cors())
- rule: open-cors
  sets: Access-Control-Allow-Origin
  mentions: Allow-Credentials\W{1,12}(?:value\W{1,6})?true
  not_mentions: origin\)? [!=]==? (?!undefined|null)|origin\.endsWith
  fine_in_development: true
  bad: res.header("Access-Control-Allow-Origin", req.headers.origin); res.header("Access-Control-Allow-Credentials", "true")
  good: res.header("Access-Control-Allow-Origin", "*")
