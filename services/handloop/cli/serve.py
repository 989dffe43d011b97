"""`handloop serve`."""

from __future__ import annotations

import argparse
import contextlib
import logging
import os
import signal
import time

import cv2
from threadpoolctl import threadpool_limits

from handloop.cli.environment import default_from_environment
from handloop.cli.options import add_model_options, chosen_profile
from handloop.serving.settings import ServerSettings

_SWEEP_PERIOD_S = 1.0

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options = [
        parser.add_argument(
            "--listen",
            metavar="HOST:PORT",
            default=ServerSettings.listen,
            help="port 0 takes any free port (default: %(default)s)",
        ),
        parser.add_argument(
            "--insecure",
            action="store_true",
            help="allow an address other than loopback, with no authentication or encryption",
        ),
        *add_model_options(parser),
        parser.add_argument(
            "--max-sessions",
            type=int,
            metavar="COUNT",
            default=ServerSettings.max_sessions,
            help="how many sessions to hold, idle ones included (default: %(default)s)",
        ),
        parser.add_argument(
            "--session-idle-s",
            type=float,
            metavar="SECONDS",
            default=ServerSettings.session_idle_s,
            help="how long a named session outlives its stream (default: %(default)g)",
        ),
    ]
    for option in options:
        default_from_environment(option)


def run(args: argparse.Namespace) -> None:
    settings = ServerSettings(
        listen=args.listen,
        insecure=args.insecure,
        profile=chosen_profile(args),
        models=args.models,
        max_sessions=args.max_sessions,
        session_idle_s=args.session_idle_s,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        _serve(settings)
    _log.info("Stopped")


def _serve(settings: ServerSettings) -> None:
    from handloop.serving.server import Server  # loads numba, which --help does not need

    with Server(settings) as server:
        _log.info("Listening on %s with the %s profile", server.address, settings.profile)
        # Sessions already run side by side; thread pools under each would only contend.
        cv2.setNumThreads(1)
        threadpool_limits(1)
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the copy that SciPy loads later
        server.warm_up()
        _log.info("Ready")
        while True:
            time.sleep(_SWEEP_PERIOD_S)
            server.sessions.forget_idle()
