"""`handloop sessions`."""

import argparse
import dataclasses
import json

from handloop_client.options import add_server_options, connect
from handloop_types import BadInputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=["list", "inspect", "reset", "delete"])
    parser.add_argument("names", nargs="*", metavar="NAME", help="for all but list")
    add_server_options(parser, default="localhost:50051")


def run(args: argparse.Namespace) -> None:
    if (args.action == "list") == bool(args.names):
        raise BadInputError("`list` takes no name, and the other actions need at least one")
    with connect(args) as client:
        for name in client.list_sessions() if args.action == "list" else ():
            print(name)
        for name in args.names:
            if args.action == "inspect":
                print(json.dumps(dataclasses.asdict(client.inspect_session(name))))
            elif args.action == "reset":
                client.reset_session(name)
            else:
                client.delete_session(name)
