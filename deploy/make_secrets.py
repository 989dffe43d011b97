"""Write a deployment's tokens and passwords into a folder. Files that exist are kept."""

import argparse
import secrets
from pathlib import Path


def make_secrets(folder: Path) -> None:
    # Compose mounts each file as it is, for a user who is not its owner. So anyone may read the
    # files, and it is the folder that keeps the host's other users out.
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)

    def keep(name: str, text: str) -> str:
        path = folder / name
        if not path.exists():
            path.write_text(text)
        path.chmod(0o644)
        return path.read_text().strip()

    client, upstream, metrics, redis, _ = (
        keep(name, secrets.token_hex(24))
        for name in (
            "client-token",
            "upstream-token",
            "metrics-token",
            "redis-password",
            "grafana-password",
        )
    )
    keep("client-tokens", f"client {client}\nprometheus {metrics}\n")
    keep("upstream-tokens", f"tracking {upstream}\nprometheus {metrics}\n")
    keep("redis.conf", f"requirepass {redis}\n")
    keep("redis.env", f"HANDLOOP_REDIS=redis://:{redis}@redis:6379\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    make_secrets(parser.parse_args().folder)
