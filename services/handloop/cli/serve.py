"""`handloop serve`."""

import argparse
import dataclasses
import logging
import os
import sys
from pathlib import Path
from typing import Any

from pythonjsonlogger.json import JsonFormatter

from handloop.cli.environment import default_from_environment
from handloop.cli.options import add_model_options, chosen_profile
from handloop.serving.settings import SERVICES, ServerSettings
from handloop_client.stopping import StopSignals
lazy from handloop.imaging.threads import use_one_thread
lazy from handloop.serving.server import Server
lazy from handloop.serving.settling import settle_memory

# Each is a field of ServerSettings: its type, what stands for it in the help, and the help.
_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "listen": (str, "HOST:PORT", "port 0 takes any free port"),
    "metrics": (str, "HOST:PORT", "serve Prometheus metrics there"),
    "redis": (str, "URL", "keep sessions there, and not in memory"),
    "detection": (str, "ADDRESS", "have tracking use that detection service"),
    "flow": (str, "ADDRESS", "have tracking use that flow service"),
    "deadline_ms": (float, "MS", "how long a frame waits for those two together"),
    "workers": (int, "COUNT", "track in so many processes, or with 0 in one for each core"),
    "max_sessions": (int, "COUNT", "how many may have a stream at once"),
    "session_ttl_s": (float, "SECONDS", "how long a session is stored after its last use"),
    "idle_s": (float, "SECONDS", "end a stream that sends nothing for this long"),
    "tokens": (Path, "FILE", "lines of TENANT TOKEN; every call then needs a token"),
    "tls_cert": (Path, "FILE", "serve TLS with this PEM certificate"),
    "tls_key": (Path, "FILE", "and this key"),
    "tls_client_ca": (Path, "FILE", "require client certificates that this authority signed"),
    "upstream_token_file": (Path, "FILE", "the token to show to detection and flow"),
    "upstream_ca": (Path, "FILE", "use TLS to detection and flow, trusting this authority"),
}

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options = [
        parser.add_argument("--only", choices=SERVICES, help="run one service, not all four")
    ]
    for name, (kind, metavar, text) in _OPTIONS.items():
        default = getattr(ServerSettings, name)
        text += "" if default is None else f" (default: {default})"
        flag = "--" + name.replace("_", "-")
        options.append(
            parser.add_argument(flag, type=kind, metavar=metavar, default=default, help=text)
        )
    options += [
        *add_model_options(parser),
        parser.add_argument(
            "--insecure", action="store_true", help="listen beyond loopback without tokens"
        ),
        parser.add_argument(
            "--log-format", choices=["json", "text"], help="default: text on a terminal, else json"
        ),
    ]
    for option in options:
        default_from_environment(option)


def run(args: argparse.Namespace) -> None:
    args.profile = chosen_profile(args)
    given = {field.name: getattr(args, field.name) for field in dataclasses.fields(ServerSettings)}
    settings = ServerSettings(**given)
    log_format = args.log_format or ("text" if sys.stderr.isatty() else "json")
    started: list[Server] = []

    def leave_if_starting() -> None:
        if not started or started[0].untouched:
            os._exit(0)  # there is nothing to store yet, and a compiler cannot be interrupted

    with (
        StopSignals(leave_if_starting, final=True) as signals,
        _server(settings, log_format) as server,
    ):
        started.append(server)
        where = {"address": str(server.address), "metrics": str(server.metrics_address or "")}
        _log.info(
            "Listening on %s with the %s profile", server.address, settings.profile, extra=where
        )
        server.warm_up()
        settle_memory()
        _log.info("Ready")
        signals.wait()
    _log.info("Stopped")


def _server(settings: ServerSettings, log_format: str) -> Server:
    use_one_thread()
    for handler in _log.handlers if log_format == "json" else ():
        handler.setFormatter(JsonFormatter(["levelname", "name", "message"], timestamp=True))
    return Server(settings)
