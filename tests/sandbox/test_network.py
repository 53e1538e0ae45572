"""What `setup` can reach from the sandbox. Every connection is to a loopback service that the test starts."""

import functools
import ipaddress
import os
import shutil
import socket
import struct
import sys
import zipfile
from http.server import SimpleHTTPRequestHandler

import psutil
import pytest

from autoresearch.sandbox.bubblewrap import Sandbox, SandboxUnavailableError
from autoresearch.sandbox.commands import Command
from tests.fakes.loopback import Loopback
from tests.support.editors import needs_sandbox

pytestmark = needs_sandbox
needs_slirp = pytest.mark.skipif(
    not (shutil.which("slirp4netns") and os.access("/dev/net/tun", os.W_OK)), reason="slirp4netns cannot run"
)
# By each of the ways that lead from slirp4netns's network to the host's loopback.
PROBE = """\
import socket, struct, sys
routes = [line.split() for line in open("/proc/net/route")]
(gateway,) = [socket.inet_ntoa(struct.pack("=I", int(r[2], 16))) for r in routes if r[:2] == ["tap0", "00000000"]]
for host, device in (("127.0.0.1", b""), ("localhost", b""), (gateway, b""), ("127.0.0.1", b"tap0")):
    with socket.socket() as probe:
        probe.settimeout(0.3)
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, device)
        print("reached" if probe.connect_ex((host, int(sys.argv[1]))) == 0 else "closed")
"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.served.append(self.path)


@pytest.fixture
def registry(tmp_path):
    """A package index with one wheel."""
    (tmp_path / "index/greeting").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "index/greeting/greeting-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("greeting.py", "WORD = 'hello'\n")
        wheel.writestr("greeting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n")
        wheel.writestr("greeting-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("greeting-1.dist-info/RECORD", "")
    server = Loopback(functools.partial(Quiet, directory=tmp_path / "index"))
    server.served = []
    server.start()
    yield server
    server.stop()


@pytest.fixture
def online(tmp_path):
    (tmp_path / "room").mkdir()
    (tmp_path / "room/probe.py").write_text(PROBE)

    def run(script, **env):
        command = Command(script, tmp_path / "room", tmp_path / "room", network=True)
        return Sandbox({"PATH": os.environ["PATH"], **env}).run(command)

    return run


@needs_slirp
def test_a_service_on_the_host_is_out_of_reach(online, registry):
    with socket.create_server(("127.0.0.1", 0)) as service:
        port = service.getsockname()[1]
        done = online(
            f"{sys.executable} probe.py {port}", PIP_INDEX_URL=registry.url, NO_PROXY=f"127.0.0.1:{port}"
        )
    assert done.stdout.split() == ["closed"] * 4, done.stderr


@needs_slirp
def test_its_routes_lead_out_and_reject_link_local_addresses_and_the_hosts_own(online):
    """The table is read, and nothing is sent."""

    def address(digits):
        return socket.inet_ntoa(struct.pack("=I", int(digits, 16)))

    done = online("tail -n +2 /proc/net/route; grep CapEff /proc/self/status >&2")
    rows = [line.split() for line in done.stdout.splitlines()]
    routes = {ipaddress.ip_network(f"{address(row[1])}/{address(row[7])}"): int(row[3], 16) for row in rows}
    rejected = {str(network) for network, flags in routes.items() if flags & 0x200}
    own = {
        f"{a.address}/32"
        for some in psutil.net_if_addrs().values()
        for a in some
        if a.family == socket.AF_INET
    }
    assert rejected >= {"127.0.0.0/8", "169.254.0.0/16", *own}
    assert "0.0.0.0/0" in set(map(str, routes)) - rejected
    assert done.stderr.split() == ["CapEff:", "0" * 16]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("npm_config_registry", "http://localhost:%d/"),
        ("HTTPS_PROXY", "127.0.0.1:%d"),
        ("GOPROXY", "off,http://127.0.0.1:%d|direct"),
    ],
)
def test_a_mirror_or_proxy_that_the_user_names_is_reached(online, registry, name, value):
    port = registry.server_address[1]
    script = f"exec 4<>/dev/tcp/127.0.0.1/{port}; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&4; cat <&4"
    assert "greeting" in online(script, **{name: value % port}).stdout


def test_set_up_still_installs_from_a_registry(cli, repo, registry, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", registry.url)
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    repo.configure(
        "regression:\n  setup: python -m pip install --disable-pip-version-check greeting\n  test: python -c 'import greeting'\n"
    )
    repo.commit({"shop/new.py": "x = 1\n"})
    run = cli("regression", "--sandbox")
    assert run.status == 0, run.out
    assert registry.served.count("/greeting/greeting-1-py3-none-any.whl") == 2


def test_with_no_way_out_a_failure_names_the_cause_and_other_set_up_works(online, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/slirp4netns").write_text(
        "#!/bin/sh\necho 'open(/dev/net/tun): No such file' >&2; exit 1\n"
    )
    (tmp_path / "bin/slirp4netns").chmod(0o755)
    path = f"{tmp_path}/bin:{os.environ['PATH']}"
    assert online("echo built", PATH=path).stdout == "built\n"
    with pytest.raises(
        SandboxUnavailableError, match=r"status 7.*no network.*No such file.*--device /dev/net/tun"
    ):
        online("exit 7", PATH=path)
