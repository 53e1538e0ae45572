# The keys are described in ../catalogue.py. Each rule's `bad` and `good` run as its test.

- rule: command-injection
  calls: exec
  of: .*getRuntime\(\)|runtime|rt
  bad: class A { void h() { Runtime.getRuntime().exec(request.getParameter("a")); } }
  good: class A { void h() { Runtime.getRuntime().exec("1"); } }
- rule: command-injection
  calls: ProcessBuilder|command
  reads: argv
  needs: ProcessBuilder
  bad: class A { void h() { new ProcessBuilder(request.getParameter("a")); } }
  good: class A { void h() { new ProcessBuilder("1"); } }
- rule: sql-injection
  calls: execute(?:Query|Update|LargeUpdate)?|prepare(?:Statement|Call)|addBatch
  bad: class A { void h() { s.executeQuery("SELECT a FROM t WHERE n = " + request.getParameter("a")); } }
  good: class A { void h() { s.executeQuery("SELECT a FROM t WHERE n = " + "1"); } }
- rule: sql-injection
  calls: create(?:Native|SQL)?Query|query(?:For\w+)?|update
  bad: class A { void h() { m.createQuery("SELECT a FROM t WHERE n = " + request.getParameter("a")); } }
  good: class A { void h() { m.createQuery("SELECT a FROM t WHERE n = " + "1"); } }
- rule: code-injection
  calls: eval|evaluate
  needs: ScriptEngine|GroovyShell
  bad: class A { void h() { new GroovyShell().evaluate(request.getParameter("a")); } }
  good: class A { void h() { new GroovyShell().evaluate("1"); } }
- rule: code-injection
  calls: parseExpression
  needs: SpelExpressionParser
  bad: class A { void h() { new SpelExpressionParser().parseExpression(request.getParameter("a")); } }
  good: class A { void h() { new SpelExpressionParser().parseExpression("1"); } }
- rule: tls-unverified
  needs: HostnameVerifier|HOSTNAME_VERIFIER|Trust
  node:
    kind: method_declaration
    all:
    - has:
        field: name
        regex: ^checkServerTrusted$
    - has:
        field: body
        not:
          has:
            regex: ^[^{}/]
  reads: nothing
  bad: class A { void h() { new X509TrustManager() { void checkServerTrusted(X c) {  } }; } }
  good: class A { void h() { new X509TrustManager() { void checkServerTrusted(X c) { real.check(c); } }; } }
- rule: tls-unverified
  needs: HostnameVerifier|HOSTNAME_VERIFIER|Trust
  node:
    kind: method_declaration
    regex: \bverify\([^)]*SSLSession[^)]*\)\s*\{\s*return true;\s*\}$
  reads: nothing
  bad: class A { void h() { new HostnameVerifier() { boolean verify(String h, SSLSession s) { return true; } }; } }
  good: class A { void h() { new HostnameVerifier() { boolean verify(String h, SSLSession s) { return known(h); } }; } }
- rule: tls-unverified
  needs: HostnameVerifier|HOSTNAME_VERIFIER|Trust
  node:
    kind: method_invocation
    regex: '[hH]ostnameVerifier\(\s*\([^)]*\)\s*->\s*true\s*\)$'
  reads: nothing
  bad: class A { void h() { c.setHostnameVerifier((h, s) -> true); } }
  good: class A { void h() { c.setHostnameVerifier((h, s) -> known(h)); } }
- rule: tls-unverified
  needs: HostnameVerifier|HOSTNAME_VERIFIER|Trust
  node:
    kind: field_access
    regex: (NoopHostnameVerifier|TrustAllStrategy|InsecureTrustManagerFactory)\.INSTANCE$|\.ALLOW_ALL_HOSTNAME_VERIFIER$
  reads: nothing
  bad: class A { void h() { use(NoopHostnameVerifier.INSTANCE); } }
  good: class A { void h() { use(StrictHostnameVerifier.INSTANCE); } }
- rule: tls-unverified
  needs: HostnameVerifier|HOSTNAME_VERIFIER|Trust
  node:
    kind: object_creation_expression
    regex: ^new (NoopHostnameVerifier|TrustAllStrategy)\(
  reads: nothing
  bad: class A { void h() { use(new NoopHostnameVerifier()); } }
  good: class A { void h() { use(new DefaultHostnameVerifier()); } }
