# The keys are described in ../catalogue.py. Each rule's `bad` and `good` run as its test.

- rule: command-injection
  calls: Command|CommandContext
  of: exec
  reads: argv
  bad: func h() { exec.Command(r.FormValue("a")) }
  good: func h() { exec.Command("1") }
- rule: sql-injection
  calls: Query|QueryRow|Queryx|QueryRowx|Exec|MustExec|Prepare|Raw|Where
  bad: func h() { db.Query("SELECT a FROM t WHERE n = " + r.FormValue("a")) }
  good: func h() { db.Query("SELECT a FROM t WHERE n = " + "1") }
- rule: sql-injection
  calls: (?:Query|QueryRow|Exec|Prepare)(?:Context)?|Get|Select
  reads: second
  bad: func h() { db.QueryContext(ctx, "SELECT a FROM t WHERE n = " + r.FormValue("a")) }
  good: func h() { db.QueryContext(ctx, "SELECT a FROM t WHERE n = " + "1") }
- rule: code-injection
  calls: RunString|DoString|Eval
  needs: goja|gopher-lua|yaegi
  bad: func h() { goja.New().RunString(r.FormValue("a")) }
  good: func h() { goja.New().RunString("1") }
- rule: template-injection
  calls: Parse
  of: template\.New\(.*
  bad: func h() { template.New("t").Parse(r.FormValue("a")) }
  good: func h() { template.New("t").Parse("1") }
- rule: tls-unverified
  needs: InsecureSkipVerify
  node:
    kind: keyed_element
    regex: ^InsecureSkipVerify\s*:\s*true$
  reads: nothing
  bad: 'func h() { c := tls.Config{InsecureSkipVerify: true} }'
  good: 'func h() { c := tls.Config{InsecureSkipVerify: false} }'
- rule: tls-unverified
  needs: InsecureSkipVerify
  node:
    kind: assignment_statement
    regex: \.InsecureSkipVerify\s*=\s*true$
  reads: nothing
  bad: func h() { c.InsecureSkipVerify = true }
  good: func h() { c.InsecureSkipVerify = false }
