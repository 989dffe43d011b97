import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import numpy as np
import pytest
from processes import eventually

from handloop.cli.workers import working
from handloop.output.destinations import open_text
from handloop.output.mp4 import Mp4Writer
from handloop.output.receipts import receipts_for, recipe_of
from handloop_client import Video


def test_many_sources_get_their_own_files_and_only_the_unfinished_are_redone(command, clip, server):
    for folder in "ab":
        Path(folder).mkdir()
        shutil.copy(clip, folder)
    Path("cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 4])
    Path("empty.mp4").touch()
    words = ["track", "empty.mp4", "cut.mp4", "a/wave.mp4", "b/wave.mp4", "./b/wave.mp4"]
    words += ["--out=out", "--jobs=2"]
    status, _, err = command(*words)
    assert status == 1 and "Tracked: 2. Already done: 0. Failed: 2." in err
    alone = command("track", clip)[1]
    first, second = Path("out").glob("wave-*.jsonl")
    assert first.read_text() == second.read_text() == alone
    first.unlink()
    assert "Tracked: 1. Already done: 1. Failed: 2." in command(*words)[2]
    assert first.read_text() == alone
    remote = command("track", "a/wave.mp4", "--out=out", "--server", server.address)
    assert remote[0] == 0 and "Tracked: 1. Already done: 0." in remote[2]
    assert first.read_text() == second.read_text() == alone


def test_a_receipt_holds_only_for_the_same_input_options_and_outputs(tmp_path):
    source = tmp_path / "a.mp4"
    source.write_text("one")
    (receipt,) = receipts_for([source], tmp_path)
    outputs, recipe = receipt.outputs(["mot"]), recipe_of([source], ["hybrid"])
    receipt.begin()
    with receipt.ledger.writing(outputs.mot):
        outputs.mot.touch()
    assert not receipt.is_finished(recipe, outputs)
    receipt.finish(recipe, outputs)
    assert receipt.is_finished(recipe, outputs)
    assert not receipt.is_finished(recipe, receipt.outputs(["mot", "csv"]))
    assert not receipt.is_finished(recipe_of([source], ["classic"]), outputs)
    source.write_text("other")
    assert not receipt.is_finished(recipe_of([source], ["hybrid"]), outputs)
    outputs.mot.write_text("changed")
    assert not receipt.is_finished(recipe, outputs)


def test_a_name_is_not_taken_from_another_source_or_a_strangers_file(tmp_path):
    for name in ("a.mp4", "a.mov", "b.mp4", "b.txt"):
        (tmp_path / name).touch()
    (first,) = receipts_for([tmp_path / "a.mp4"], tmp_path)
    first.begin()
    later = receipts_for([tmp_path / "a.mov", tmp_path / "b.mp4"], tmp_path)
    assert [receipt.name[:2] for receipt in (first, *later)] == ["a", "a-", "b-"]


def test_a_users_own_file_and_a_corrected_output_stay_where_they_are(command, short_clip):
    words = ["track", short_clip, "--out=res", "--formats=jsonl,mot"]
    (receipt,) = receipts_for([short_clip], Path("res"))
    write(receipt, ["jsonl"], "ours")
    Path("res/short.txt").write_text("my labels")
    status, _, err = command(*words)
    assert status == 0 and "short.txt is not as handloop wrote it" in err
    (tracks,) = Path("res").glob("short-*.txt")
    assert tracks.read_text().count(",") > 9
    assert "Already done: 1" in command(*words)[2]
    tracks.write_text("corrected")
    (third,) = receipts_for([short_clip], Path("res"), ["jsonl", "mot"])
    assert third.name == f"{tracks.stem}-2"
    assert Path("res/short.txt").read_text() == "my labels"


def write(receipt, formats, text):
    receipt.begin()
    for path in (outputs := receipt.outputs(formats)).paths:
        with open_text(path, receipt.ledger) as file:
            file.write(text)
    receipt.finish(text, outputs)


def test_a_format_from_an_earlier_run_is_still_ours_and_is_not_finished(tmp_path):
    (source := tmp_path / "a.mp4").touch()
    (receipt,) = receipts_for([source], tmp_path)
    write(receipt, ["jsonl", "mot"], "first")
    write(receipt, ["jsonl"], "second")
    assert receipts_for([source], tmp_path) == [receipt]
    assert not receipt.is_finished("second", receipt.outputs(["mot"]))


@pytest.mark.parametrize(
    ("note", "name", "left"),
    [
        ({"recipe": "r", "outputs": {"a.txt": sha256(b"old").hexdigest()}}, "a", []),
        ({"recipe": "r", "outputs": {"a.txt": sha256(b"first").hexdigest()}}, "a-", ["a.txt"]),
        ({}, "a", ["a.txt.1.bak"]),
        ({"recipe": None, "outputs": {"a.txt": None}}, "a", ["a.txt.1.bak"]),
    ],
    ids=["0.1.0", "0.1.0 corrected", "0.1.0 interrupted", "killed"],
)
def test_a_rerun_replaces_only_what_a_receipt_vouches_for(tmp_path, note, name, left):
    (source := tmp_path / "a.mp4").touch()
    (tmp_path / "a.txt").write_text("old")
    (tmp_path / ".handloop").mkdir()
    (tmp_path / ".handloop/a.json").write_text(json.dumps({"source": "a.mp4"} | note))
    (receipt,) = receipts_for([source], tmp_path)
    write(receipt, ["mot"], "new")
    assert receipt.name[:2] == name and receipt.outputs().mot.read_text() == "new"
    assert [path.name for path in tmp_path.glob("a*") if path.read_text() == "old"] == left


def test_a_worker_that_dies_costs_only_its_own_job():
    with working(_exit_on_three, [3, 4], 1) as news:
        assert [(job, str(item)) for job, item in news] == [
            (3, "its process died with status 3"),
            (4, "done"),
        ]


def _exit_on_three(job, _):
    return os._exit(job) if job == 3 else "done"


@pytest.mark.parametrize(
    "outputs", ["--jsonl=long.jsonl --render=long-tracked.mp4", "--out=. --formats=jsonl,render"]
)
def test_ctrl_c_leaves_whole_lines_and_a_video_of_as_many_frames(tmp_path, outputs):
    with closing(Mp4Writer(tmp_path / "long.mp4")) as writer:
        for index in range(2000):
            writer.write(np.zeros((48, 64, 3), np.uint8), index / 3)
    lines = tmp_path / "long.jsonl"
    argv = [sys.executable, "-m", "handloop", "track", "long.mp4", *outputs.split()]
    with subprocess.Popen(
        argv,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        process_group=0,
        # A shell's background job inherits an order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        eventually(lambda: lines.exists() and lines.stat().st_size, 300)
        os.killpg(run.pid, signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
        assert run.wait() == 130
    frames = [json.loads(line) for line in lines.read_text().splitlines()]
    with Video(tmp_path / "long-tracked.mp4") as video:
        assert 0 < sum(1 for _ in video) == len(frames) < 2000
