"""The files that an operator deploys agree with the code, and with one another."""

import json
import re
from pathlib import Path

import yaml

from autoresearch.github.manifest import manifest
from autoresearch.server.settings import ServerSettings

ROOT = Path(__file__).parents[2]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def instructions(word):
    return re.findall(rf"^{word} (.+)", read("Dockerfile").replace("\\\n", ""), re.M)


def test_the_published_manifest_is_the_one_that_set_up_sends():
    published = json.loads(read("config/app-manifest.json"))
    assert published == manifest(published["url"])


def test_the_image_copies_what_is_there_and_is_let_in():
    copied = {source for line in instructions("COPY") for source in line.split()[:-1]}
    assert copied == set(re.findall(r"^!(.+)", read(".dockerignore"), re.M))
    assert [source for source in copied if not (ROOT / source).exists()] == []


def test_the_image_serves_as_a_plain_user_on_the_port_that_it_checks(cli):
    (user,), (port,), (check,) = map(instructions, ("USER", "EXPOSE", "HEALTHCHECK"))
    command = json.loads(instructions("ENTRYPOINT")[0])
    assert int(user.partition(":")[0]) > 0
    assert command[command.index("--port") + 1] == port and f":{port}/healthz" in check
    arguments = [
        *command[command.index("serve") :],
        *yaml.safe_load(read("config/compose.yml"))["x-app"]["command"],
    ]
    assert cli(*arguments, "--help").status == 0


def test_compose_loosens_docker_only_for_the_sandbox_and_lets_jobs_drain():
    services = yaml.safe_load(read("config/compose.yml"))["services"]
    assert [service["profiles"] for service in services.values() if "unconfined" in str(service)] == [
        ["sandbox"]
    ]
    assert int(services["app"]["stop_grace_period"].removesuffix("s")) > ServerSettings().drain_seconds + 10


def test_the_regression_job_is_the_same_with_the_app_as_without():
    alone, whole = (
        yaml.safe_load(read(f"config/workflows/autoresearch{kind}.yml")) for kind in ("-regression", "")
    )
    del whole["jobs"]["regression"]["outputs"]
    assert alone == whole | {"name": alone["name"], "jobs": {"regression": whole["jobs"]["regression"]}}
