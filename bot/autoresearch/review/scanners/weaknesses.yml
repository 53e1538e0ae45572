# A name that ends in -risk is the same call as the one without, where we cannot tell what reaches it.

command-injection:
  cwe: 78
  severity: CRITICAL
  title: Request data reaches a command
  why: Part of this command comes from the request, so whoever sends it can run their own commands on the server.
  fix: &no-shell Run a fixed program without a shell, and pass each value as a separate argument.
command-injection-risk:
  any_input: true
  cwe: 78
  severity: MEDIUM
  title: Shell command built from a variable
  why: If an outsider can influence the value, a `;` or `$(...)` in it runs as a command.
  fix: *no-shell
  rules: {ruff: [S602, S605]}
sql-injection:
  cwe: 89
  severity: HIGH
  title: Request data reaches a SQL query
  why: A value from the request becomes part of the query's text, so a quote in it lets the sender read or change other rows.
  fix: &bind Pass values as bound parameters. Pick table and column names from a fixed list.
sql-injection-risk:
  any_input: true
  cwe: 89
  severity: MEDIUM
  title: SQL query built from a variable
  why: A value is pasted into the query's text. If an outsider can influence it, they can rewrite the query.
  fix: *bind
  rules: {ruff: [S608, S610, S611]}
code-injection:
  cwe: 95
  severity: CRITICAL
  title: Request data is run as code
  why: Text from the request is evaluated here, so whoever sends it can do anything that this process can.
  fix: &parse Parse the value as data, such as JSON, or look the action up in a fixed table.
code-injection-risk:
  any_input: true
  cwe: 95
  severity: MEDIUM
  title: A variable is run as code
  why: If an outsider can influence this text, they can do anything that this process can.
  fix: *parse
  rules: {ruff: [S102, S307]}
template-injection:
  cwe: 1336
  severity: HIGH
  title: Request data is compiled as a template
  why: Template expressions in the request are evaluated on the server, which usually lets the sender run code.
  fix: Keep the template's text constant, and pass the value in as a variable.
path-traversal:
  cwe: 22
  severity: HIGH
  title: Request data chooses a file path
  why: With `../` or an absolute path, the sender can reach files outside the folder that you meant.
  fix: Resolve the path and check that it is still inside the folder, or use a helper such as `safe_join`.
request-forgery:
  cwe: 918
  severity: HIGH
  title: Request data chooses the host to call
  why: The sender can make the server call any address, including internal services that trust it.
  fix: Keep the scheme and host fixed, or check the parsed host against a list of allowed ones.
open-redirect:
  cwe: 601
  severity: MEDIUM
  title: Request data chooses where to redirect
  why: A link to your site can forward people to any other site, which makes phishing convincing.
  fix: Accept only paths on this site, or check the parsed host against a list of allowed ones.
untrusted-deserialisation:
  cwe: 502
  severity: CRITICAL
  title: Request data is unpickled
  why: This format can call any function while it loads, so whoever sends the request can run code.
  fix: &plain-data Use a format that holds only data, such as JSON, or `yaml.safe_load` for YAML.
deserialisation-risk:
  cwe: 502
  severity: MEDIUM
  title: Loading this data can run code
  why: This loader builds arbitrary objects, so anyone who can supply or alter the data can run code.
  fix: *plain-data
  rules: {ruff: [S301, S302, S506]}
tls-unverified:
  cwe: 295
  severity: MEDIUM
  title: Certificate checks are turned off
  why: Anyone on the network path can pose as the server, and read or change the traffic.
  fix: Leave verification on. For a private authority, add its certificate to those that you trust.
  rules: {ruff: [S323, S501]}
host-key-unverified:
  cwe: 322
  severity: MEDIUM
  title: Unknown SSH host keys are accepted
  why: Anyone on the network path can pose as the host and collect what you send it.
  fix: Load the known host keys, and reject all others.
  rules: {ruff: [S507]}
weak-cryptography:
  cwe: 327
  severity: MEDIUM
  title: Weak cipher, key or protocol version
  why: This choice has known attacks, so it does not keep the data private.
  fix: Use AES-GCM or ChaCha20-Poly1305, RSA keys of 2048 bits or more, and TLS 1.2 or later.
  rules: {ruff: [S304, S305, S502, S503, S505]}
weak-hash:
  cwe: 328
  severity: LOW
  title: Weak hash function
  why: Collisions can be made for this hash, and it is too quick to protect passwords.
  fix: Use SHA-256, or scrypt for passwords. If it is only a checksum, pass `usedforsecurity=False`.
  rules: {ruff: [S303, S324]}
cleartext:
  cwe: 319
  severity: LOW
  title: Protocol without encryption
  why: Credentials and data cross the network where others can read them.
  fix: Use the encrypted counterpart, such as SSH, SFTP or SNMPv3 with privacy.
  rules: {ruff: [S312, S321, S508, S509]}
unescaped-html:
  cwe: 79
  severity: MEDIUM
  title: HTML is not escaped
  why: If a user's text ends up here, any script in it runs in other people's browsers.
  fix: Keep automatic escaping on, and insert values with `format_html` or `Markup.format`.
  rules: {ruff: [S308, S701, S704]}
debug-mode:
  cwe: 489
  severity: MEDIUM
  title: Flask's debugger is on
  why: The debugger shows source code, and offers a Python console to those who can reach the port.
  fix: Leave it off in the code, and use `flask run --debug` when developing.
  rules: {ruff: [S201]}
archive-traversal:
  cwe: 22
  severity: MEDIUM
  title: Archive extracted without a filter
  why: A member named with `../`, or a link, can write outside the target folder.
  fix: Pass `filter="data"`.
  rules: {ruff: [S202]}
loose-permissions:
  cwe: 732
  severity: LOW
  title: File permissions are too open
  why: Other accounts on the machine can change or run this file.
  fix: Grant only what is needed, such as `0o600` or `0o644`.
  rules: {ruff: [S103]}
temporary-file:
  cwe: 377
  severity: LOW
  title: Temporary name can be taken first
  why: Another process can put a file or link there between choosing the name and opening it.
  fix: Use `NamedTemporaryFile` or `mkstemp`.
  rules: {ruff: [S306]}
xml-entities:
  cwe: 776
  severity: LOW
  title: XML parser expands entities
  why: With an old Expat, a small crafted document can use up all memory.
  fix: If the document comes from outside, parse it with `defusedxml`.
  rules: {ruff: [S313, S314, S315, S316, S317, S318, S319]}
logging-listener:
  cwe: 94
  severity: MEDIUM
  title: Logging configuration is read from a socket
  why: Parts of the configuration are evaluated, so any local user who can connect can run code.
  fix: Pass a `verify` function, or read the configuration from a file.
  rules: {ruff: [S612]}
cross-site-scripting:
  cwe: 79
  severity: HIGH
  title: Request data is written into HTML
  why: A crafted link or form can put a script in this page, which then acts as the person who opens it.
  fix: &escape-html Use a template that escapes, or escape the value. In a browser, set `textContent` or sanitise the HTML.
cross-site-scripting-risk:
  cwe: 79
  severity: LOW
  title: HTML built from a variable
  why: If a user's text ends up here, any script in it runs in other people's browsers.
  fix: *escape-html
xpath-injection:
  cwe: 643
  severity: HIGH
  title: Request data reaches an XPath query
  why: A quote in the value lets the sender rewrite the query, and read other parts of the document.
  fix: &xpath-variable Keep the query constant, and pass the value as an XPath variable such as `$name`.
xpath-injection-risk:
  cwe: 643
  severity: LOW
  title: XPath query built from a variable
  why: If an outsider can influence the value, a quote in it rewrites the query.
  fix: *xpath-variable
ldap-injection:
  cwe: 90
  severity: HIGH
  title: Request data reaches an LDAP query
  why: With `*`, `)` or a comma in the value, the sender can match other entries or get past a login.
  fix: &escape-ldap Escape the value with the library's helper, such as `escape_filter_chars`, or build the filter from objects.
ldap-injection-risk:
  cwe: 90
  severity: MEDIUM
  title: LDAP filter built from a variable
  why: If an outsider can influence the value, a `*` or `)` in it rewrites the filter.
  fix: *escape-ldap
insecure-cookie:
  cwe: 614
  severity: MEDIUM
  title: Sensitive cookie lacks Secure or HttpOnly
  why: Without Secure it is also sent over plain HTTP. Without HttpOnly any script on the page can read it.
  fix: Set both flags, and set SameSite to Lax or Strict.
insecure-cookie-risk:
  cwe: 614
  severity: LOW
  title: Cookie may be sent without encryption
  why: Secure is turned off, so anyone on the network path can read this cookie.
  fix: Turn Secure on, except in development.
weak-randomness:
  cwe: 338
  severity: MEDIUM
  title: Secret made by a predictable generator
  why: Someone who sees a few values from this generator can work out the others.
  fix: Use `secrets` in Python, or `crypto.randomBytes`, `randomInt` or `getRandomValues` in JavaScript.
jwt-unverified:
  cwe: 347
  severity: HIGH
  title: Token is accepted without its signature
  why: Anyone can write a token with any claims, and so act as any user.
  fix: &verify-token Verify the token with its key and a fixed list of algorithms that does not include `none`.
jwt-unverified-risk:
  cwe: 347
  severity: MEDIUM
  title: Token is decoded but not verified
  why: This call does not check the signature. Unless other code has, anyone can forge these claims.
  fix: *verify-token
jwt-expiry-ignored:
  cwe: 613
  severity: MEDIUM
  title: Expired tokens are accepted
  why: A token that has leaked keeps working for ever.
  fix: Leave the expiry check on, and use a refresh token for long sessions.
jwt-algorithm-trusted:
  cwe: 347
  severity: MEDIUM
  title: The token chooses its own algorithm
  why: A forger can name an algorithm that needs no key, or one that takes your public key as its secret.
  fix: *verify-token
jwt-claim-ignored:
  cwe: 345
  severity: LOW
  title: A check of the token's claims is turned off
  why: A token that was issued for another service, or is not yet valid, is accepted here.
  fix: Leave the check on, and pass the audience and issuer that you expect.
open-cors:
  cwe: 942
  severity: MEDIUM
  title: CORS allows every origin, with credentials
  why: Where the origin is echoed, any site can read a signed-in visitor's data. Where `*` is sent, browsers refuse the call.
  fix: List the origins that you trust, or do not allow credentials.
privileged-container:
  cwe: 250
  severity: MEDIUM
  title: Container runs in privileged mode
  why: It gets the host's devices and every capability, so whoever breaks into it controls the host.
  fix: &few-capabilities Grant only the devices and capabilities that it needs.
broad-capabilities:
  cwe: 250
  severity: LOW
  title: Container is nearly privileged
  why: With `SYS_ADMIN` or `ALL`, a process can often break out to the host.
  fix: *few-capabilities
download-piped-to-shell:
  cwe: 494
  severity: MEDIUM
  title: Download is run without a check
  why: Whoever controls that address can run any command here, with no change to this file.
  fix: Download a fixed version to a file, check its checksum or signature, and then run it.

workflow-injection:
  cwe: 78
  severity: HIGH
  title: Event text is pasted into a script
  why: The expression is expanded before the script runs, so a crafted title, comment or branch name runs as code with the job's token.
  fix: &through-env Put the expression in `env:`, and use the variable in quotes.
workflow-injection-risk:
  cwe: 78
  severity: MEDIUM
  title: Expression is pasted into a script
  why: The expression is expanded before the script runs, so whoever controls its value can add commands.
  fix: *through-env
  rules: {zizmor: [template-injection]}
privileged-trigger:
  cwe: 269
  severity: MEDIUM
  title: Forks can start this privileged workflow
  why: This trigger gives secrets and a writing token to a run that an outsider's pull request starts.
  fix: Use `pull_request`. If you need this trigger, never run the pull request's code or artefacts in it.
  rules: {zizmor: [dangerous-triggers]}
workflow-permissions:
  cwe: 250
  severity: MEDIUM
  title: Broader access than the job needs
  why: A compromised step or action can use everything that the job is given.
  fix: Give each job only the permissions and secrets that it uses.
  rules: {zizmor: [excessive-permissions, overprovisioned-secrets, secrets-inherit, github-app]}
workflow-environment:
  cwe: 77
  severity: MEDIUM
  title: A step can rewrite later steps' environment
  why: If outside text gets there, it can set `PATH` or `LD_PRELOAD` and so run code.
  fix: Pass values between steps through `GITHUB_OUTPUT`.
  rules: {zizmor: [github-env, insecure-commands]}
workflow-condition:
  cwe: 863
  severity: MEDIUM
  title: This condition can be bypassed
  why: It can be true in cases that it is meant to keep out.
  fix: Write it as one expression that compares exact values, and test the pull request's author rather than the actor.
  rules: {zizmor: [bot-conditions, unsound-condition, unsound-contains]}
persisted-token:
  cwe: 522
  severity: LOW
  title: Checkout leaves its token on disk
  why: Later steps can read the token, and an uploaded folder may include it.
  fix: "Set `persist-credentials: false` unless the job pushes."
  rules: {zizmor: [artipacked]}
unpinned:
  cwe: 829
  severity: LOW
  title: Dependency of the workflow is not pinned
  why: Whoever controls it can change what this job runs without a change here.
  fix: Pin it to a full commit id, digest or exact version.
  rules: {zizmor: [unpinned-uses, unpinned-images, unpinned-tools, adhoc-packages]}
workflow:
  cwe: 693
  severity: MEDIUM
  title: Risky workflow setting
  why: Zizmor reports this setting.
  fix: Follow the remedy on the audit's page.
