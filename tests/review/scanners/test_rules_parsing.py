"""Code that is hard to parse or to follow is either judged or named as unread."""

import pytest

QUERY = "`SELECT a FROM t WHERE n = ${§}`"
COLUMNS = " + ".join(f'"column_number_{n}, "' for n in range(400))
FLOW = "// @flow\nimport type { Row } from './row';\ntype Options = {| +limit?: ?number |};\n"
HARD = {
    "await.ts": f"async function f() {{ return await db.query<User>({QUERY}); }}",
    "negated.ts": f"async function f() {{ if (!await this.pool?.query<User[], Row>({QUERY})) g(); }}",
    "generic.js": f"async function f() {{ await db.query<User>({QUERY}); }}",
    "flow.js": f"{FLOW}function f(req: Request, o: ?Options): Promise<Row> {{\nconst q: string = {QUERY};\nreturn db.query(q);\n}}",
    "cast.js": f"{FLOW}export const f = async (req: Request): Promise<void> => db.query(({QUERY}: string));",
    "first.js": 'client.query("SELECT a FROM t WHERE n = " + § + ' + COLUMNS + ");",
    "last.js": f'client.query("SELECT " + {COLUMNS} + "a FROM t WHERE n = " + §);',
    "steps.js": f"let q = {QUERY};\n" + 'q = q + " AND 1";\n' * 200 + "client.query(q);",
    "chain.js": f"client.query({QUERY}" + '.concat(" AND 1")' * 200 + ");",
}


def test_request_data_is_found_however_the_query_is_written(scanned):
    scan = scanned({path: code.replace("§", "req.query.n") for path, code in HARD.items()})
    assert sorted((hit.path, hit.rule, hit.severity) for hit in scan.hits) == [
        (path, "sql-injection", "HIGH") for path in sorted(HARD)
    ]
    assert scan.unread == ()


def test_the_same_queries_pass_with_a_number(scanned):
    scan = scanned({path: code.replace("§", "Number(req.query.n)") for path, code in HARD.items()})
    assert (scan.hits, scan.unread) == ((), ())


@pytest.mark.parametrize(
    "code",
    [
        "function f(req) {\n  db.query(req.query.n |> build(%));\n}\n",
        "function f(req) {\n  const q = match (req.query.n) { when 1: @@ };\n  db.query(q);\n}\n",
    ],
)
def test_an_error_that_could_hide_a_sink_names_the_file(scanned, code):
    scan = scanned({"broken.js": code, "other.js": "eval(req.query.a);\n"})
    blocked = {hit.path for hit in scan.hits if hit.severity in ("HIGH", "CRITICAL")}
    assert blocked | {path for path, _ in scan.unread} == {"broken.js", "other.js"}


def test_an_error_that_cannot_hide_a_sink_is_let_through(scanned):
    scan = scanned(
        {
            "new.js": "// é€😀\nconst a = b |> c(%);\n\nfunction f(req) {\n  db.query('SELECT 1', [req.query.n]);\n}\n",
            "template.js": "const port = <%= port %>;\n<% if (db) { %>\ndb.query('SELECT 1', [req.query.n]);\n<% } %>\n",
            "prose.js": "const a = b |> c(%); // not db.query(req.query.a)\nconst s = 'eval(x)' |> d(%);\n",
            "types.js": f"{FLOW}declare export function query(text: string): Row;\nopaque type Id: string = string;\n",
        }
    )
    assert (scan.hits, scan.unread) == ((), ())


COMPONENTS = {
    "Page.vue": '<template>\n  <p v-if="a < b">Don\'t eval(this)</p>\n</template>\n'
    '<script setup lang="ts" generic="T extends Row<User>">\nconst n: number = 1;\n§\n</script>\n',
    "Page.svelte": "<script context=module>\nexport let n = 1;\n</script>\n<script>\n$: m = n;\n§\n</script>\n"
    "{#if n < 2}<code>&lt;script> eval(</code>{/if}\n",
}


@pytest.mark.parametrize(("line", "lines"), [("eval(location.hash);", [6, 6]), ("console.log(n);", [])])
def test_the_scripts_of_a_component_are_read_and_its_markup_is_not(scanned, line, lines):
    scan = scanned({path: text.replace("§", line) for path, text in COMPONENTS.items()})
    assert ([hit.line for hit in scan.hits], scan.unread) == (lines, ())
