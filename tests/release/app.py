"""The App's world in the samples: two repositories, their pull requests, and a server started on the stored data."""

from prometheus_client.parser import text_string_to_metric_families

from tests.release import samples
from tests.support.server import Server

SHIP, REGRESSION = "autoresearch / ship", "autoresearch / regression"
# Only this repository's code may run in the App. The other's own workflow reports on its tests.
TRUSTED = "octo/trusted"
FIRST_DELIVERY = "the-first-delivery"
_BRANCHES = {"half_done": "rounding", "queued": "broken", "commanded": "clean"}


def checks(pull, name):
    return [run for run in pull.repository.check_runs if (run.name, run.head_sha) == (name, pull.head_sha)]


class World:
    def __init__(self, hub, original):
        self.hub, self.trusted = hub, hub.add_repository(TRUSTED)
        for repository in hub.repositories:
            original.git("push", repository.git_dir, "start:refs/heads/main", *_BRANCHES.values())
        self.pulls = {name: hub.open_pull(branch) for name, branch in _BRANCHES.items()}
        self.pulls["fork"] = hub.open_pull("clean", fork=True, repository=self.trusted)

    @property
    def ids(self):
        app = self.hub.app
        return {
            "app": app,
            "installation": app.installation,
            "shop": self.hub.repository,
            "trusted": self.trusted,
        }

    def server(self, model, folder, **settings):
        """It has no credentials but those in its data folder."""
        server = Server(self.hub.app, model, folder, run_code=TRUSTED, **settings)
        server.environment = {
            k: v for k, v in server.environment.items() if not k.startswith("AUTORESEARCH_")
        }
        return server

    def restart(self, model, folder):
        """Lets a server finish the stored jobs, sends it more, and stops it. Keeps what it answered."""
        fork, doomed = self.pulls["fork"], self.hub.open_pull("broken", repository=self.trusted)
        self.hub.fail("GET", f"{TRUSTED}/pulls/{doomed.number}$", status=404, times=5)
        with self._restored_server(model, folder) as server:
            self.repeated = server.deliver(fork.event(), guid=FIRST_DELIVERY)
            server.deliver(fork.event("reopened"))
            server.deliver(doomed.event())
            server.wait_idle()
            self.metrics = list(text_string_to_metric_families(server.request("GET", "/metrics")[1]))

    def _restored_server(self, model, folder):
        """GitHub and the data folder as they were when the release's server was killed. It is not started."""
        app = self.hub.create_app()
        app.installation.repositories.append(self.trusted)
        for name, number in samples.load("app/ids.json").items():
            self.ids[name].id = number
            samples.reserve(number)
        for name, pull in self.pulls.items():
            samples.restore_conversation(pull, f"app/{name}.json")
        for name, branch in _BRANCHES.items():
            self._upload(self.pulls[name], samples.read(f"action/{branch}/review.json"))
        server, credentials = self.server(model, folder), samples.read(f"app/{samples.CREDENTIALS}")
        for placeholder, secret in samples.secrets_of(app).items():
            credentials = credentials.replace(placeholder, secret)
        server.data_dir.mkdir(mode=0o700)
        (server.data_dir / samples.CREDENTIALS).write_text(credentials)
        (server.data_dir / samples.CREDENTIALS).chmod(0o600)
        samples.restore_database(server.data_dir / samples.DATABASE, "app/database.sql")
        return server

    def _upload(self, pull, verdict_file):
        run = self.hub.add_run(pull, {REGRESSION: "success"})
        run.upload("autoresearch-regression", {"review.json": verdict_file})
