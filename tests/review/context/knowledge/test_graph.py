import pytest

from autoresearch.repo.symbols.outline import outline_of
from autoresearch.review.context.knowledge.graph import Graph


def graph(files: dict[str, str]) -> Graph:
    return Graph({path: outline_of(path, text) for path, text in files.items()}, {})


@pytest.mark.parametrize(
    ("path", "text", "target"),
    [
        ("src/shop/api/a.py", "from ..tax import rate", "src/shop/tax.py"),
        ("src/shop/a.py", "from . import tax", "src/shop/tax.py"),
        ("a.py", "import shop.tax", "src/shop/tax/__init__.py"),
        ("web/ui/a.tsx", "import { rate } from '../tax.js'", "web/tax.ts"),
        ("web/a.js", "const tax = require('./tax')", "web/tax/index.js"),
        ("a.ts", "import tax from '@/lib/tax'", "src/lib/tax.ts"),
        ("a.go", 'package a\nimport "example.com/shop/internal/tax"', "internal/tax/rate.go"),
        ("a.go", 'package a\nimport "example.com/shop/tax"', "tax/rate.go"),
        ("A.java", "import com.shop.Tax;", "src/main/java/com/shop/Tax.java"),
        ("src/a.rs", "use crate::tax::{rate};", "src/tax/mod.rs"),
        ("lib/a.rb", "require_relative 'tax'", "lib/tax.rb"),
        ("src/a.c", '#include "shop/tax.h"\n', "include/shop/tax.h"),
        ("A.cs", "using Shop.Taxes;", "Taxes/Rate.cs"),
        ("a.php", "<?php use App\\Models\\Tax;", "app/Models/Tax.php"),
        ("a.php", "<?php require 'lib/tax.php';", "lib/tax.php"),
    ],
)
def test_an_import_leads_to_its_file(path, text, target):
    found = graph({path: text, target: ""})
    assert (found.importers(target), found.external[path]) == ([path], [])


@pytest.mark.parametrize(
    ("path", "text", "namesake", "external"),
    [
        ("a.py", "import json, yaml.parser", "tools/json.py", ["yaml"]),
        ("a.py", "import redis", "shop/redis.py", ["redis"]),
        ("a.js", "import a from 'tax'; import b from '@x/y/z'", "tax.js", ["tax", "@x/y"]),
        ("a.go", 'package a\nimport ("net/http"; "example.com/x/y/z")', "http/a.go", ["example.com/x/y"]),
        ("A.java", "import java.util.List; import org.x.y.Z;", "shop/List.java", ["org.x"]),
        ("a.rs", "use std::fs; use serde::Serialize;", "src/fs.rs", ["serde"]),
        ("a.c", "#include <zlib.h>\n", "zlib.c", ["zlib.h"]),
    ],
)
def test_a_dependency_is_not_mistaken_for_a_file(path, text, namesake, external):
    found = graph({path: text, namesake: "", "shop/__init__.py": ""})
    assert (found.importers(namesake), found.external[path]) == ([], external)


RATE = "def rate(): pass\n"


@pytest.mark.parametrize(
    ("files", "called"),
    [
        ({"a.py": RATE + "rate()", "b.py": RATE}, ["a.py"]),
        ({"a.py": "import b\nb.rate()", "b.py": RATE, "c.py": RATE}, ["b.py"]),
        ({"a.py": "import b, c\nb.rate()", "b.py": RATE, "c.py": RATE}, []),
        ({"a.py": "rate()", "b.py": RATE}, []),
        ({"a.py": "def rate(): other.rate()"}, []),
        ({"p/a.go": "package p\nvar x = rate()", "p/b.go": "package p\nfunc rate() {}"}, ["p/b.go"]),
        ({"p/A.java": "class A { B b; }", "p/B.java": "class B { B() {} }"}, ["p/B.java"]),
        ({"x/a.rb": "rate()", "y/b.rb": "def rate; end", "y/b.py": RATE}, ["y/b.rb"]),
    ],
)
def test_a_call_goes_to_the_nearest_definition_unless_two_are_as_near(files, called):
    assert [path for path, _ in graph(files).callers] == called
