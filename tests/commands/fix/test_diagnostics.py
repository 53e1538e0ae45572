"""Each sample is laid out as its checker prints it. `«` and `»` mark the detail of each diagnostic."""

import re

import pytest

from autoresearch.commands.fix.diagnostics import read_diagnostics
from autoresearch.sandbox.commands import Completed, Ending

PATHS = {"a.py", "m.rs", "t.ts", "e.js", "c.c", "a.go"}
SAMPLES = {
    "mypy": """a.py:9: error: No overload variant of "f" matches argument type "float"  [call-overload]
«a.py:9: note: Possible overload variants:
a.py:9: note:     def f(a: int) -> int
.venv/lib/b.pyi:3: note: "f" defined here»
a.py:10: error: Unexpected keyword argument "nme" for "g"; did you mean "name"?
« [call-arg]
    g(nme=1)
    ^~~~~~~~»
Found 2 errors in 1 file (checked 1 source file)
""",
    "ruff": """F401 [*] `os` imported but unused
« --> a.py:1:8
  |
1 | import os
  |        ^^
2 | x = f(1)
  |
help: Remove unused import: `os`»

F841 Local variable `x` is assigned to but never used
«  --> a.py:12:5
   |
12 |     x = 1
note: This is an unsafe fix and may change runtime behavior»

Found 2 errors.
[*] 1 fixable with the `--fix` option.
""",
    "rustc": """error[E0382]: use of moved value: `a`
« --> m.rs:3:7
  |
3 |   eat(a); }
  |       ^ value used here after move
  |
note: consider changing this parameter type in function `eat` to borrow instead
 --> m.rs:1:11
...
help: consider cloning the value if the performance cost is acceptable»

warning: unused variable: `s`
 --> /registry/other.rs:1:8
  |

error: aborting due to 1 previous error; 1 warning emitted
""",
    "tsc": """t.ts(1,7): error TS2322: Type 'A' is not assignable to type 'B'.
«  Types of parameters 'a' and 'a' are incompatible.
    Type 'number' is not assignable to type 'string'.»
node_modules/x/index.d.ts(3,7): error TS2741: Property 'n' is missing.
  That is about another file.
""",
    "tsc --pretty": """t.ts:3:7 - error TS2741: Property 'n' is missing in type '{}' but required in type 'P'.

«3 const p: P = f(1);
        ~

  t.ts:2:15
    2 interface P { n: number }
    'n' is declared here.»


Found 1 error in t.ts:3
""",
    "gcc": """c.c: In function 'main':
c.c:3:13: error: too few arguments to function 'f'
«    3 | int main(){ f();
      |             ^
c.c:2:5: note: declared here»
c.c: In function 'g':
""",
    "go": """# example.test/a
vet: ./a.go:5:9: not enough return values
«\thave ()
\twant (int)»
# example.test/b
./a.go:8:6: f redeclared in this block
«\t./a.go:4:6: other declaration of f»
""",
}
ESLINT = """
e.js
  1:1   warning  'foo' is not defined                    no-undef
  12:5  error    'a' is assigned a value but never used  no-unused-vars

node_modules/x.js
  1:1  error  'b' is not defined  no-undef

✖ 3 problems (2 errors, 1 warning)
"""


def faults(output, status=1):
    return read_diagnostics(Completed(Ending.EXITED, status, output, "", 0, 0), PATHS).faults


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("checker", SAMPLES)
def test_a_diagnostic_keeps_what_is_its_own_and_nothing_else(checker, newline):
    found = faults(re.sub("[«»]", "", SAMPLES[checker]).replace("\n", newline))
    assert [fault.message for fault in found] == re.findall("«(.*?)»", SAMPLES[checker], re.DOTALL)


def test_eslints_problems_are_counted_one_by_one_until_it_passes():
    assert [fault.name for fault in faults(ESLINT)] == [
        "e.js:12: error 'a' is assigned a value but never used no-unused-vars",
        "e.js:1: warning 'foo' is not defined no-undef",
    ]
    assert faults("e.js\n  1:1  warning  'foo' is not defined  no-undef\n", status=0) == ()


def test_a_long_diagnostic_is_cut_and_the_next_is_still_read():
    long, short = faults("a.py:1: error: Bad\n" + "a.py:1: note: More\n" * 5_000 + "a.py:2: error: Worse")
    assert (len(long.message) <= 4_000, short.message) == (True, "a.py:2: error: Worse")
