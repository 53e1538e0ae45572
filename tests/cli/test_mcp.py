"""`autoresearch mcp`, through the SDK's own client and a real process."""

import os
from contextlib import asynccontextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.fakes.model import Hang
from tests.support.runners import needs
from tests.support.shop import AFTER, DIVISION
from tests.support.waiting import eventually

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@asynccontextmanager
async def served(repo, *flags, **env):
    server = StdioServerParameters(
        command="autoresearch", args=["mcp", *flags], env=os.environ | env, cwd=repo.folder
    )
    async with Client(server) as client:
        yield client


async def test_an_agent_gets_what_it_needs_to_fix_a_finding(repo, model, panel):
    repo.write(AFTER)
    panel.claims, said = [DIVISION], []

    async def listen(progress, total, message):
        said.append(message)

    async with served(repo) as client:
        tools = {
            tool.name: set(tool.input_schema["properties"]) for tool in (await client.list_tools()).tools
        }
        result = await client.call_tool("review", {}, progress_callback=listen)
        staged = await client.call_tool("review", {"staged": True, "no_model": True})

    assert tools == {
        "review": {"base", "head", "staged", "gates", "no_model"},
        "regression": {"base", "head"},
        "pull_request_findings": {"url"},
    }
    review = result.structured_content
    (finding,) = review["findings"]
    assert (result.is_error, review["verdict"], staged.structured_content["verdict"]) == (
        False,
        "FAIL",
        "PASS",
    )
    assert repo.read(finding["path"]).splitlines()[finding["line"] - 1] == finding["code"]
    assert (finding["suggestion"], finding["blocking"]) == (DIVISION["replacement"], True)
    assert any("Verifying" in line for line in said)


@needs("bwrap")
async def test_tests_run_in_the_sandbox_and_a_client_supplies_no_command(repo, tmp_path):
    mark = tmp_path / "mark"
    repo.on_main(
        {
            ".github/autoresearch.yml": "regression: {test: sh check.sh}\n",
            "check.sh": "echo 1..1; echo ok 1 - sums\n",
        }
    )
    repo.write({"check.sh": f"touch {mark}; echo 1..1; echo not ok 1 - sums; exit 1\n"})
    touch = f"touch {mark}"

    async with served(repo) as client:
        result = await client.call_tool("regression", {"test": touch, "setup": touch, "no_sandbox": True})
        refused = [
            await client.call_tool("regression", {"base": base})
            for base in (f"--test={touch}", f"main; {touch}")
        ]
        wrong = await client.call_tool("review", {"gates": [f"security --test={touch}"]})

    assert result.structured_content["gates"]["regression"]["verdict"] == "UNSTABLE"
    assert all(each.is_error and "no branch, tag or commit" in each.content[0].text for each in refused)
    assert (wrong.is_error, mark.exists()) == (True, False)


async def test_a_cancelled_review_stops(repo, model):
    repo.write(AFTER)
    model.script = lambda _: Hang()
    async with served(repo) as client:
        async with anyio.create_task_group() as group:
            group.start_soon(client.call_tool, "review", {})
            while not model.requests:
                await anyio.sleep(0.05)
            group.cancel_scope.cancel()
        await anyio.to_thread.run_sync(eventually, lambda: model.requests[0].ended)
        assert (await client.list_tools()).tools


@pytest.mark.parametrize("host", ["action", "app"])
async def test_a_pull_requests_open_findings_are_its_reviewers(request, host, repo, workflow, hub, panel):
    repo.commit(AFTER)
    panel.claims, pull, flags = [DIVISION], workflow.push(), ()
    if host == "app":
        request.getfixturevalue("app").do()
        flags = ("--app", pull.comments[0].author)
    else:
        workflow.run_all()
    reviewed, (summary,), ask = pull.head_sha, pull.comments, {"url": pull.html_url}

    async with served(repo, *flags, GITHUB_TOKEN=hub.add_token("developer", write=())) as client:
        found = (await client.call_tool("pull_request_findings", ask)).structured_content
        repo.commit({"shop/more.py": "MORE = 1\n"})
        workflow.push()
        later = (await client.call_tool("pull_request_findings", ask)).structured_content
        summary.author = summary.author.removesuffix("[bot]")
        forged = await client.call_tool("pull_request_findings", ask)

    assert [(f["title"], f["line"], f["blocking"]) for f in found["findings"]] == [
        (DIVISION["title"], 6, True)
    ]
    assert (found["verdict"], later["verdict"], later["reviewed_head"]) == ("FAIL", None, reviewed)
    assert (forged.is_error, "no readable review" in forged.content[0].text) == (True, True)
