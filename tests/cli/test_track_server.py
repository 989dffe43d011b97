"""`track --server`, when the server is not what it was or cannot do its work."""

from pathlib import Path

import numpy as np
import pytest
from processes import free_port

from handloop.cli.following import Maker, _live, _recorded
from handloop.imaging.skin import SkinModel
from handloop.serving.server import Server
from handloop.serving.settings import ServerSettings
from handloop_client import Client, ServerError, TimedImage


def running(listen="127.0.0.1:0", **settings):
    server = Server(ServerSettings(listen=listen, **settings))
    server.warm_up()
    return server


@pytest.fixture(scope="module")
def tokenless(tmp_path_factory):
    """The address of a tracking service that its detection service turns away."""
    tokens = tmp_path_factory.mktemp("secrets") / "tokens"
    tokens.write_text("acme " + "x" * 20)
    with (
        running(only="detection", tokens=tokens) as detection,
        running(only="tracking", detection=str(detection.address)) as tracking,
    ):
        yield str(tracking.address)


@pytest.mark.parametrize("output", ["--jsonl=a.jsonl", "--out=res"])
def test_a_recording_fails_without_detection_and_is_not_noted_as_done(
    command, short_clip, tokenless, output
):
    status, _, err = command("track", short_clip, output, "--server", tokenless, "--wait-s=1")
    assert status == 1 and "detection service gave no answer in 1 s" in err
    assert not list(Path().rglob("*"))


def test_a_camera_goes_on_with_one_warning_but_a_recording_takes_no_degraded_result(
    tokenless, wave_shots, caplog
):
    frames = [TimedImage(shot.image, shot.time_s) for shot in wave_shots[:3]]
    with Client(tokenless) as client:
        results = [each.result for each in _live(frames, client.session())]
        session = client.session()
        with pytest.raises(ServerError, match="frame 0 without detection"):
            next(_recorded(frames, session, Maker(session.profile, session.models)))
    assert [result.degraded for result in results] == [("detection",)] * 3
    assert caplog.text.count("results are degraded") == 1


def test_a_receipt_holds_only_while_the_server_has_the_same_profile_and_models(command, short_clip):
    address = f"127.0.0.1:{free_port()}"
    words = ["track", short_clip, "--out=res", "--server", address]
    SkinModel(np.full(32**3, 9, np.uint8)).save(Path("own"))
    changes = [{}, {"models": Path("own")}, {"models": Path("own"), "profile": "classic"}]
    for settings in changes:
        with running(address, only="tracking", **settings):
            assert "Tracked: 1. Already done: 0." in command(*words)[2]
            assert "Tracked: 0. Already done: 1." in command(*words)[2]


def test_a_receipt_holds_only_while_detection_has_the_same_models(command, short_clip, wave_shots):
    address = f"127.0.0.1:{free_port()}"
    SkinModel(np.full(32**3, 9, np.uint8)).save(Path("own"))
    with running(only="tracking", detection=address) as tracking:
        words = ["track", short_clip, "--out=res", "--server", str(tracking.address)]
        with Client(str(tracking.address)) as client:
            with running(address, only="detection"):
                session = client.session(wait_s=30)
                assert "Tracked: 1. Already done: 0." in command(*words)[2]
                assert "Tracked: 0. Already done: 1." in command(*words)[2]
            with running(address, only="detection", models=Path("own")):
                with pytest.raises(ServerError, match="other models"):
                    session.update(wave_shots[0].image, 0)
                assert "Tracked: 1. Already done: 0." in command(*words)[2]
