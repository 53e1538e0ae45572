"""A program that gives a command a network of its own, with a way out and no way to the host.

It moves into new namespaces and becomes the command. A child stays outside: it runs slirp4netns, which
carries traffic out, and passes on the connections to the mirrors that are on the host. The command gets no
capability in these namespaces, so it cannot change their routes.

The first argument is JSON, from `network.py`; the rest are the command.
"""

import ctypes
import fcntl
import ipaddress
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import suppress

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCADDRT, SIOCSIFFLAGS, SIOCSIFADDR, SIOCSIFNETMASK = 0x890B, 0x8914, 0x8916, 0x891C
IFF_UP, RTF_UP, RTF_REJECT = 0x1, 0x1, 0x200
PR_SET_PDEATHSIG = 1
MOST_MIRRORS = 200

Endpoint = tuple[str, int]
_libc = ctypes.CDLL(None, use_errno=True)


def _sockaddr(address: object) -> bytes:
    return struct.pack("H2x4s8x", socket.AF_INET, socket.inet_aton(str(address)))


def _enter_namespaces() -> None:
    user, group = os.geteuid(), os.getegid()
    if _libc.unshare(CLONE_NEWUSER | CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123 (pathlib is slow to import)
            file.write(text)


def _configure(closed: list[str], local: list[str]) -> None:
    """A route that rejects also stops a socket bound to the outward interface, which skips the loopback's."""
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
        for network in map(ipaddress.IPv4Network, closed):
            start, mask = _sockaddr(network.network_address), _sockaddr(network.netmask)
            route = struct.pack("L16s16x16sH128x", 0, start, mask, RTF_UP | RTF_REJECT)
            fcntl.ioctl(control, SIOCADDRT, route)
        for number, address in enumerate(local):
            for request, value in ((SIOCSIFADDR, address), (SIOCSIFNETMASK, "255.255.255.255")):
                fcntl.ioctl(control, request, struct.pack("16s24s", b"lo:%d" % number, _sockaddr(value)))


def _listen(endpoint: Endpoint) -> socket.socket:
    return socket.create_server(endpoint, family=socket.AF_INET6 if ":" in endpoint[0] else socket.AF_INET)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


def _relay(inner: socket.socket, mirror: Endpoint) -> None:
    with suppress(OSError), inner, socket.create_connection(mirror) as outer:
        back = threading.Thread(target=_copy, args=(outer, inner))
        back.start()
        _copy(inner, outer)
        back.join()


def _forward(listener: socket.socket, mirror: Endpoint) -> None:
    while True:
        threading.Thread(target=_relay, args=(listener.accept()[0], mirror)).start()


def _stay_outside(inside: socket.socket, slirp: list[str], mirrors: list[Endpoint]) -> None:
    """It ends with the command, and slirp4netns when it sees our end of a pipe close."""
    _libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    entered, listeners, _, _ = socket.recv_fds(inside, 1, MOST_MIRRORS)
    if not entered:
        return
    for listener, mirror in zip(listeners, mirrors, strict=True):
        threading.Thread(target=_forward, args=(socket.socket(fileno=listener), mirror)).start()
    if slirp:
        ready, (alive, _) = inside.fileno(), os.pipe()
        arguments = [*slirp, f"--ready-fd={ready}", f"--exit-fd={alive}", str(os.getppid()), "tap0"]
        done = subprocess.run(arguments, pass_fds=[ready, alive], capture_output=True, text=True)
        said = done.stderr.strip().partition("\n")[0]
        inside.sendall(f"slirp4netns failed: {said}".encode())
    else:
        inside.sendall(b"1")
    threading.Event().wait()


def main() -> None:
    plan, command = json.loads(sys.argv[1]), sys.argv[2:]
    mirrors = [(host, port) for host, port, _ in plan["mirrors"]]
    inside, outside = socket.socketpair()
    if not os.fork():
        outside.close()
        _stay_outside(inside, plan["slirp"], [(name, port) for _, port, name in plan["mirrors"]])
        os._exit(0)
    inside.close()
    try:
        _enter_namespaces()
        _configure(
            plan["closed"], sorted({host for host, _ in mirrors if ":" not in host and host[:4] != "127."})
        )
        listeners = [_listen(mirror) for mirror in mirrors]
        socket.send_fds(outside, [b"1"], [listener.fileno() for listener in listeners])
    except OSError as error:
        sys.exit(f"a network namespace could not be made: {error.strerror}")
    if (answer := outside.recv(1000)) != b"1":
        sys.exit(answer.decode(errors="replace") or "slirp4netns did not start")
    os.execve(command[0], command, {})


if __name__ == "__main__":
    main()
