import pytest

from autoresearch.repo.symbols.outline import outline_of


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.py",
            'def f():\n n = request.args["n"]\n q = f"select {n}"\n self.db.execute(q)',
            "request.args n q db.execute SQL",
        ),
        ("a.py", "os.system(sys.argv[1])", "sys.argv os.system shell"),
        ("a.js", 'app.get("/", (req) => { const { u } = req.query; fetch(u) })', "req.query u fetch network"),
        ("a.ts", "async function f() { await db.query<User>(req.query.q) }", "req.query db.query SQL"),
        ("a.tsx", "function f() { return db.query<User[], Row>(req.query.q) }", "req.query db.query SQL"),
        (
            "a.ts",
            "async function f() { if (!await db.query<User>(req.query.q)) g() }",
            "req.query db.query SQL",
        ),
        ("a.ts", "function f() { eval(process.env.CODE) }", "process.env eval eval"),
        (
            "a.go",
            'package a\nfunc f() { id := r.FormValue("id"); db.QueryContext(ctx, "select " + id) }',
            "r.FormValue id db.QueryContext SQL",
        ),
        (
            "A.java",
            'class A { void f() { String p = request.getParameter("p"); new FileInputStream(p); } }',
            "request.getParameter p FileInputStream file",
        ),
        ("a.rs", 'fn f() { let c = env::var("C"); Command::new(c); }', "env::var c Command.new shell"),
        ("a.rb", 'def f\n d = params[:d]\n system("ls #{d}")\nend', "params d system shell"),
        ("a.rb", 'def f\n system(ENV["C"])\nend', "ENV system shell"),
        ("a.c", "int main() { char *c = argv[1]; system(c); }", "argv c system shell"),
        ("a.cpp", 'void f() { std::system(getenv("C")); }', "getenv std.system shell"),
        (
            "A.cs",
            'class A { void F() { var q = Request.Query["q"]; new SqlCommand(q); } }',
            "Request.Query q SqlCommand SQL",
        ),
        ("a.php", '<?php $id = $_GET["id"]; $pdo->query("select $id");', "$_GET $id $pdo.query SQL"),
    ],
)
def test_input_is_followed_to_a_sink(path, text, expected):
    (flow,) = outline_of(path, text).flows
    assert " ".join([flow.source, *flow.through, flow.sink, flow.kind]) == expected


@pytest.mark.parametrize(
    ("text", "sinks"),
    [
        ('def f():\n id = request.args["id"]\n db.execute("select where id = ?", (id,))', ()),
        ("def f(name):\n level = os.environ['L']\n open(name)", ("file",)),
        ("def f():\n c = sys.argv[1]\ndef g(c):\n os.system(c)\nos.system(c)", ("shell",)),
        ("def f(c):\n os.system(c)\n c = sys.argv[1]", ("shell",)),
        ("def f():\n self.a = sys.argv[1]\n open(self.b)", ("file",)),
        ("def f():\n subprocess.run(['ls'], env=os.environ)", ()),
        ("def f():\n model.eval(request.args)\n # eval(request.args)", ()),
    ],
)
def test_unconnected_input_is_no_flow(text, sinks):
    outline = outline_of("a.py", text)
    assert (outline.flows, outline.sinks) == ((), sinks)
