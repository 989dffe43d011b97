import os
import socket
import zipfile

import numpy as np
import pytest

import handloop
from handloop.cli.main import main
from handloop.detection.forest.trees import Forest
from handloop.imaging.skin import SkinModel
from handloop.models import landmarks
from handloop.models.store import FORMAT, SHIPPED, models_fingerprint
from handloop_types import ModelError


def test_the_shipped_weights_fit_their_budget():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*.*")) < 15e6
    assert not list(SHIPPED.glob("*.tflite"))


def test_a_folder_replaces_only_the_files_it_holds(tmp_path):
    SkinModel(np.full(32**3, 9, np.uint8)).save(tmp_path)
    assert SkinModel.load(tmp_path).table.max() == 9
    assert Forest.load(tmp_path) is Forest.load()


def test_a_missing_or_empty_folder_is_an_error(tmp_path):
    with pytest.raises(ModelError, match="does not exist"):
        handloop.Tracker("classic", models=tmp_path / "typo")
    with pytest.raises(ModelError, match="no model files"):
        handloop.Tracker("classic", models=tmp_path)


@pytest.mark.parametrize("keep", [0, 3, 5000])
def test_a_truncated_model_is_named(tmp_path, keep):
    (tmp_path / Forest.FILE).write_bytes((SHIPPED / Forest.FILE).read_bytes()[:keep])
    with pytest.raises(ModelError, match=r"forest\.npz"):
        Forest.load(tmp_path)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"format": FORMAT + 1, "table": 0}, "upgrade"),
        ({"format": FORMAT, "table": np.array([{}], object)}, "not a usable"),
        ({"format": FORMAT, "table": np.zeros(5, np.uint8)}, "not a usable"),
    ],
)
def test_a_later_pickled_or_misshapen_model_is_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / SkinModel.FILE, **arrays)
    with pytest.raises(ModelError, match=cause):
        SkinModel.load(tmp_path)


def test_hybrid_does_not_pass_over_a_users_own_forest(tmp_path):
    Forest.load().save(tmp_path)
    with pytest.raises(ModelError, match="--profile classic"):
        handloop.Detector("hybrid", models=tmp_path)


@pytest.fixture
def real_net():
    return {landmarks.NET: landmarks.landmark_net_path().read_bytes()}


@pytest.fixture
def index(real_net, tmp_path, monkeypatch):
    """An empty cache, and a folder that stands for the user's package index."""
    folder = tmp_path / "index"
    folder.mkdir()
    monkeypatch.setattr(landmarks, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    return folder


def publish(index, net):
    with zipfile.ZipFile(index / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        info = "mediapipe-0.10.21.dist-info"
        wheel.writestr(
            f"{info}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21\n"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        for name, content in net.items():
            wheel.writestr(f"{landmarks.IN_WHEEL}/{name}", content)


def test_the_net_comes_from_the_users_index_and_replaces_a_damaged_copy(index, real_net, tmp_path):
    publish(index, real_net)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / landmarks.NET).write_bytes(real_net[landmarks.NET][:100])
    landmarks.landmark_net_path()
    assert {path.name: path.read_bytes() for path in (tmp_path / "cache").iterdir()} == real_net


def test_a_net_with_another_checksum_is_not_kept(index, tmp_path):
    publish(index, {landmarks.NET: b"something else"})
    with pytest.raises(ModelError, match="SHA-256"):
        landmarks.landmark_net_path()
    assert not list((tmp_path / "cache").iterdir())


def test_with_no_index_the_error_names_both_ways_on(index):
    with pytest.raises(ModelError, match=r"--models DIR.*--profile classic"):
        handloop.Tracker("hybrid")
    handloop.Tracker("classic")


def test_a_failed_fetch_gives_pips_reason_and_no_secret(tmp_path, monkeypatch):
    for name in [n for n in os.environ if n.startswith("PIP_") or n.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("PIP_INDEX_URL", f"http://me:secret@{place}/secret/simple")
        with pytest.raises(ModelError, match=r"Connection refused.*No matching") as caught:
            landmarks.fetch(tmp_path)
    assert "secret" not in str(caught.value)


def test_a_fetched_folder_serves_a_machine_with_no_index(index, real_net, tmp_path, wave_shots):
    publish(index, real_net)
    assert main(["models", "fetch", "--to", str(tmp_path / "carried")]) == 0
    next(index.iterdir()).unlink()
    assert handloop.Detector("hybrid", models=tmp_path / "carried").detect(wave_shots[0].image)


def test_the_fingerprint_follows_the_content_of_the_models_in_use(tmp_path):
    (tmp_path / Forest.FILE).write_bytes((SHIPPED / Forest.FILE).read_bytes())
    assert models_fingerprint(tmp_path) == models_fingerprint(None)
    SkinModel(np.full(32**3, 9, np.uint8)).save(tmp_path)
    assert models_fingerprint(tmp_path) != models_fingerprint(None)
