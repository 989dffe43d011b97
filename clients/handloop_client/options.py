"""The command-line options with which every command reaches a server."""

import argparse
import os
from pathlib import Path

from handloop_client.client import Client
from handloop_client.connection import Tls
from handloop_client.credentials import read_token


def add_server_options(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    group = parser.add_argument_group("server", "HANDLOOP_TOKEN may hold the token instead.")
    text = "HOST:PORT, or several with commas" + (f" (default: {default})" if default else "")
    group.add_argument("--server", metavar="ADDRESS", default=default, help=text)
    group.add_argument("--token-file", type=Path, metavar="FILE", help="holds the server's token")
    group.add_argument("--tls", action="store_true", help="use TLS, trusting the usual authorities")
    group.add_argument("--tls-ca", type=Path, metavar="FILE", help="use TLS, trusting this one")
    group.add_argument("--tls-cert", type=Path, metavar="FILE", help="for mutual TLS")
    group.add_argument("--tls-key", type=Path, metavar="FILE", help="for mutual TLS")


def connect(args: argparse.Namespace) -> Client:
    token = read_token(args.token_file) if args.token_file else os.environ.get("HANDLOOP_TOKEN")
    files = args.tls_ca, args.tls_cert, args.tls_key
    return Client(
        args.server, token=token or None, tls=Tls(*files) if args.tls or any(files) else None
    )
