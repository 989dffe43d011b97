"""Run Redis and the four services of docker-compose.yml as processes on loopback, until Ctrl-C."""

import argparse
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

import yaml
from healthcheck import is_serving
from make_secrets import make_secrets

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = {"serve": [sys.executable, "-m", "handloop", "serve"], "redis-server": ["redis-server"]}
LOOPBACK, ANYWHERE = "127.0.0.1", "0.0.0.0"
GRPC_PORT = 50051  # in every container
STOP_WITHIN_S = 10


class Cluster:
    """The Compose file's services, with the containers' addresses and paths made the host's."""

    def __init__(self, secrets: Path, data: Path, any_ports: bool) -> None:
        services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
        self.services: dict[str, Any] = {
            name: one for name, one in services.items() if one.get("command", [""])[0] in PROGRAMS
        }
        self._secrets, self._data = secrets, data
        self._ports: dict[tuple[str, int], int] = {}
        for name, service in self.services.items():
            for published in () if any_ports else service.get("ports", ()):
                _, outer, inner = published.split(":")
                self._ports[name, int(inner)] = int(outer)

    def in_order(self) -> list[str]:
        needs = {name: one.get("depends_on", ()) for name, one in self.services.items()}
        return list(TopologicalSorter(needs).static_order())

    def address(self, name: str, port: int) -> str:
        return f"{LOOPBACK}:{self._port(name, port)}"

    def command(self, name: str) -> list[str]:
        program, *words = given = self.services[name]["command"]
        return PROGRAMS[program] + [
            str(self._port(name, int(word))) if before == "--port" else self._local(name, word)
            for before, word in zip(given, words, strict=False)
        ]

    def environment(self, name: str) -> dict[str, str]:
        service = self.services[name]
        variables: dict[str, str] = {}
        for file in service.get("env_file", ()):
            lines = (self._secrets / Path(file).name).read_text().splitlines()
            variables.update(line.partition("=")[::2] for line in lines if line)
        variables.update(service.get("environment", {}))
        return {key: self._local(name, str(value)) for key, value in variables.items()}

    def _local(self, name: str, text: str) -> str:
        def address(found: re.Match[str]) -> str:
            return self.address(name if found[1] == ANYWHERE else found[1], int(found[2]))

        hosts = "|".join(map(re.escape, [ANYWHERE, *self.services]))
        text = re.sub(rf"\b({hosts}):(\d+)", address, text).replace(ANYWHERE, LOOPBACK)
        if text == "/data":
            return str(self._data)
        return text.replace("/run/secrets", str(self._secrets))

    def _port(self, name: str, port: int) -> int:
        while (name, port) not in self._ports:
            with socket.socket() as unused:
                unused.bind((LOOPBACK, 0))
                if (free := unused.getsockname()[1]) not in self._ports.values():
                    self._ports[name, port] = free
        return self._ports[name, port]


def run(cluster: Cluster, signals: list[int]) -> None:
    """Start them one by one, so that each kernel is compiled once, and stop them in reverse."""
    running: dict[str, subprocess.Popen[bytes]] = {}

    def goes_on() -> bool:
        time.sleep(0.2)
        stopping = bool(signals)
        for name, process in running.items():
            if process.poll() is not None and not stopping:
                sys.exit(f"{name} ended with status {process.returncode}, so the cluster stops")
        return not stopping

    with ExitStack() as stack:
        addresses = []
        for name in cluster.in_order():
            # Out of Ctrl-C's reach, or Redis would be gone before tracking had saved its sessions.
            running[name] = subprocess.Popen(
                cluster.command(name),
                env=os.environ | cluster.environment(name),
                stdout=sys.stderr,
                start_new_session=True,
            )
            stack.callback(_stop, running[name])
            if cluster.services[name]["command"][0] == "serve":
                address = cluster.address(name, GRPC_PORT)
                while goes_on() and not is_serving(address):
                    pass
                addresses.append(f"{name}={address}")
            if not goes_on():
                return
        print("Ready:", *addresses, flush=True)
        while goes_on():
            pass


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(STOP_WITHIN_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=Path, default=ROOT / "deploy/secrets", metavar="DIR")
    parser.add_argument(
        "--data", type=Path, default=ROOT / "build/cluster", metavar="DIR", help="Redis's files"
    )
    parser.add_argument("--any-ports", action="store_true", help="free ports, not Compose's")
    args = parser.parse_args()
    if not shutil.which("redis-server"):
        sys.exit("redis-server is not installed; on Debian, `apt install redis-server`")
    make_secrets(args.secrets)
    args.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    signals: list[int] = []  # a handler that set an Event could deadlock on its lock
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda got, _: signals.append(got))
    run(Cluster(args.secrets.resolve(), args.data.resolve(), args.any_ports), signals)


if __name__ == "__main__":
    main()
