"""`handloop`: its own commands, and those of the client package."""

from collections.abc import Sequence

from handloop_client.commands import CLIENT_COMMANDS, FAILED, Command, report, run_program

__all__ = ["COMMANDS", "FAILED", "main", "report"]

# Each is a module of this package.
COMMANDS = {
    "demo": "open the kiosk or, with no screen, write an annotated video",
    "track": "follow the hands in a video",
    "detect": "find the hands in photos",
    "serve": "track hands for clients over gRPC",
    "sessions": "list, inspect, reset or delete a server's sessions",
    "display": "warp pictures for a see-through display, and check its design",
    "train": "train models on labelled photos",
    "eval": "score a run against MOT or COCO labels",
    "bench": "time the library and the servers on this machine",
    "models": "fetch the landmark net, or compile the kernels, ahead of their first use",
}


def main(argv: Sequence[str] | None = None) -> int:
    own = {name: Command(f"handloop.cli.{name}", summary) for name, summary in COMMANDS.items()}
    return run_program("handloop", own | CLIENT_COMMANDS, argv)
