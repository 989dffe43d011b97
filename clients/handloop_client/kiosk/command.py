"""`handloop kiosk` and `handloop-client kiosk`."""

import argparse
import logging
import signal
import sys
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Thread

from handloop_client.address import Address
from handloop_client.camera.metrics import CameraStatus
from handloop_client.camera.settings import CameraSettings
from handloop_client.client import Client
from handloop_client.commands import TAKEN_OVER
from handloop_client.errors import UnavailableError
from handloop_client.kiosk import three
from handloop_client.kiosk.content.exhibition import load_exhibition
from handloop_client.kiosk.display import Display
from handloop_client.kiosk.feeds import CameraFeed, WatchFeed, WebcamFeed
from handloop_client.kiosk.guard import parse_origin
from handloop_client.kiosk.hosting import hosted
from handloop_client.kiosk.site import Site
from handloop_client.kiosk.tuio import Tuio
from handloop_client.options import add_server_options, connect
from handloop_client.sources.names import kind_of
from handloop_client.stopping import StopSignals
from handloop_client.video import Video
from handloop_protos.limits import check_session_id
from handloop_types import BadInputError, GestureSettings

_MOST_FPS = 60.0  # held to the usual 30, a frame that comes a little early would wait its turn

_log = logging.getLogger("handloop")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "source",
        nargs="?",
        help="a webcam's index, a URL or a video (default: the browser's webcam)",
    )
    add("--watch", metavar="SESSION", help="follow a session that somebody else feeds")
    add = parser.add_argument
    add(
        "--show",
        type=Path,
        nargs="+",
        default=[],
        metavar="PATH",
        help="models, pictures, folders, or a TOML file that lists them",
    )
    add("--title", help="for the attract screen (default: the TOML file's, or handloop)")
    add(
        "--dwell-s",
        type=float,
        default=GestureSettings().dwell_s,
        metavar="SECONDS",
        help="how long to hold still to click; 0 for never (default: %(default)g)",
    )
    add("--display", default="monitor", help="a profile's name or TOML file (default: monitor)")
    add("--display-server", metavar="ADDRESS", help="default: the same as --server")
    add("--port", type=int, default=8765, help="on loopback; 0 takes any (default: 8765)")
    add("--open", action="store_true", help="open the page in the browser")
    add = parser.add_argument_group("gestures", "A watched session has its own.").add_argument
    add("--session", help="a name under which the server keeps what it learns (default: kiosk)")
    add("--mirror", action="store_true", help="the source is mirrored, as a selfie preview is")
    add(
        "--zone",
        type=float,
        nargs=4,
        metavar=("L", "T", "R", "B"),
        help="the part of the view in use",
    )
    add = parser.add_argument_group("other apps").add_argument
    add("--allow-origin", action="append", default=[], metavar="ORIGIN", help="may read /events")
    add("--tuio", metavar="HOST:PORT", help="send TUIO 1.1 there, as in localhost:3333")
    add_server_options(parser, "localhost:50051")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The options of a kiosk that another program starts."""
    parser = argparse.ArgumentParser()
    add_arguments(parser)
    return parser.parse_args(words)


def run(args: argparse.Namespace) -> int:
    # A service manager's stop is the usual end, and no failure.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),  # until the kiosk is up, a signal interrupts its start
        running_kiosk(args) as (url, camera),
        StopSignals() as signals,
    ):
        _log.info("The kiosk is at %s. Ctrl-C stops it.", url)
        if args.open:  # some browsers do not return until they are closed
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        if not signals.wait(or_until=lambda: camera.taken_over):
            return TAKEN_OVER
    return 0


@contextmanager
def running_kiosk(args: argparse.Namespace) -> Iterator[tuple[str, CameraStatus]]:
    """Gives the address of the page, and how its feed is doing."""
    origins = [parse_origin(text) for text in args.allow_origin]
    exhibition = load_exhibition(args.show)
    if not three.is_installed() and any(each.kind != "picture" for each in exhibition.exhibits):
        _log.error(
            "Models need three.js, which could not be fetched when handloop was installed. "
            "With npm and a network, run: %s -m %s",
            sys.executable,
            three.__name__,
        )
    with ExitStack() as stack:
        client = stack.enter_context(connect(args))
        feed = _feed(args, client)
        tuio = stack.enter_context(closing(Tuio(Address.parse(args.tuio)))) if args.tuio else None
        if args.display_server:
            elsewhere = argparse.Namespace(**vars(args) | {"server": args.display_server})
            client = stack.enter_context(connect(elsewhere))
        display = Display(client, args.display)
        try:
            display.table(display.calibration())
        except UnavailableError as error:  # a kiosk may well boot before its server
            _log.warning("%s; trying again", error)
        site = Site(feed, display, exhibition, args.title, args.dwell_s, tuio)
        yield stack.enter_context(hosted(site.application(origins), args.port)), feed.status


def _feed(args: argparse.Namespace, client: Client) -> CameraFeed:
    gestures = GestureSettings(dwell_s=args.dwell_s, **({"zone": args.zone} if args.zone else {}))
    if args.watch is not None:
        if args.zone or args.mirror or args.session:
            raise BadInputError("--watch takes no --session, --mirror or --zone")
        check_session_id(args.watch)
        return WatchFeed(args.watch, client)
    check_session_id(name := args.session or "kiosk")
    source = "browser" if args.source is None else args.source
    camera = CameraSettings(name, source, args.mirror, fps=_MOST_FPS, gestures=gestures)
    if args.source is None:
        return WebcamFeed(camera, client)
    if kind_of(args.source) in ("file", "photos"):  # a camera may come later; a file will not
        Video(args.source).close()
    return CameraFeed(camera, client)
