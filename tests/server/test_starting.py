import html
import re
from importlib.util import find_spec
from urllib.parse import urlencode, urlsplit

import pytest
import requests

from autoresearch.server.settings import ServerSettings
from tests.fakes.github import FakeGitHub
from tests.fakes.github.app import App
from tests.fakes.model import FakeModel, Hang
from tests.support.act import ROOT
from tests.support.server import Server
from tests.support.tenants import Tenant


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"APP_ID": "", "PRIVATE_KEY": "", "WEBHOOK_SECRET": ""}, "There is no webhook secret"),
        ({"WEBHOOK_SECRET": " "}, "AUTORESEARCH_WEBHOOK_SECRET"),
        ({"DAILY_CAP": "nan"}, "AUTORESEARCH_DAILY_CAP is not valid"),
        ({"DATABASE_URL": "mysql://app:hunter2@127.0.0.1/app"}, "not a Postgres URL"),
    ],
)
def test_it_refuses_to_start(cli, monkeypatch, tmp_path, variables, message):
    for name, value in App("http://127.0.0.1:9").environment.items():
        monkeypatch.setenv(name, value)
    for name, value in {"DATA_DIR": str(tmp_path / "data"), **variables}.items():
        monkeypatch.setenv(f"AUTORESEARCH_{name}", value)
    run = cli("serve", "--port", "0")
    assert run.status == 2 and message in run.err and "hunter2" not in run.err


def test_every_module_that_is_preloaded_exists():
    """The fork server would ignore an ImportError, and each job would then start seconds later."""
    source = (ROOT / "bot/autoresearch/server/preload.py").read_text()
    names = re.findall(r'^    "([\w.]+)",$', source, re.MULTILINE)
    assert (len(names) > 5, [name for name in names if not find_spec(name)]) == (True, [])


def test_only_listed_repositories_run_their_code():
    settings = ServerSettings(run_code="Octo/shop, acme/*")
    names = ("octo/Shop", "acme/any", "octo/shop2", "evil-acme/any")
    assert list(map(settings.runs_code, names)) == [True, True, False, False]
    assert not ServerSettings().runs_code("octo/shop")


def test_after_set_up_it_carries_on_as_the_app_and_an_overdue_job_posts_what_it_has(tmp_path):
    with FakeGitHub(tmp_path / "hub") as hub, FakeModel(lambda _: Hang()) as model:
        server = Server(App(hub.url), model, tmp_path / "app", job_minutes=0.01)
        server.environment = {
            k: v for k, v in server.environment.items() if not k.startswith("AUTORESEARCH_")
        }
        server.launch("--setup", server.url)
        with server, requests.Session() as browser:
            link = server.wait_until(lambda: re.search(r"open (http\S+)", server.output))[1]
            page = browser.get(link).text
            action = html.unescape(re.search(r'action="([^"]+/apps/new[^"]*)"', page)[1])
            manifest = html.unescape(re.search(r'name="manifest" value="([^"]+)"', page)[1])
            assert urlsplit(action).hostname == "127.0.0.1"
            assert browser.post(action, urlencode({"manifest": manifest})).status_code == 200
            server.wait_until(lambda: server.logged(message="Ready."))
            assert browser.get(link).status_code == 404

            server.app, tenant = hub.app, Tenant(hub, tmp_path)
            # The first job's time also goes on the imports of the process from which jobs are forked.
            server.deliver(tenant.open_pull(draft=True).event())
            server.wait_idle()
            pull = tenant.open_pull()
            server.deliver(pull.event())
            server.wait_idle()

    (check,) = tenant.ship(pull)
    assert check.conclusion != "success" and "interrupted" in pull.comments[0].body
