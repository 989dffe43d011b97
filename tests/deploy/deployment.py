"""Where the deployment's files are, and the programs that check them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
PANELS = json.loads((DEPLOY / "grafana/dashboards/handloop.json").read_text())["panels"]
TARGETS = [target for panel in PANELS for target in panel["targets"]]


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def run(*command, **options):
    need(command[0])
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_secrets(folder):
    run(sys.executable, DEPLOY / "make_secrets.py", folder)
    return {path.name: path.read_text() for path in folder.iterdir()}
