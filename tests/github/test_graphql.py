from autoresearch.github.graphql import all_nodes


def page(nodes, cursor, more=False):
    return {"nodes": nodes, "pageInfo": {"endCursor": cursor, "hasNextPage": more}}


def test_every_page_is_read_once_and_null_nodes_are_left_out():
    later = {
        ("c1", "t1"): {"comments": page([None, "b"], "c2", more=True), "threads": page([], None)},
        ("c2", "t1"): {"comments": page(["c"], "c3"), "threads": page([], None), "head": "moved"},
    }
    first = {"comments": page(["a"], "c1", more=True), "threads": page(["t", None], "t1")}

    last, nodes = all_nodes(
        first, ("comments", "threads", "reviews"), lambda comments, threads, reviews: later[comments, threads]
    )

    assert nodes == {"comments": ["a", "b", "c"], "threads": ["t"], "reviews": []}
    assert last["head"] == "moved"
