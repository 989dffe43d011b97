import json

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from handloop.detection.neural.proposal_net import ProposalNet  # noqa: E402
from handloop.imaging.boxes import ious  # noqa: E402
from handloop.training.dataset import load_examples  # noqa: E402
from handloop.training.proposal import trainer  # noqa: E402
from handloop.training.proposal.export import export  # noqa: E402
from handloop.training.proposal.network import Network  # noqa: E402
from handloop.training.proposal.trainer import train_proposal_net  # noqa: E402
from handloop.training.proposal.warm_start import warm_start  # noqa: E402
from handloop_types import BadInputError, ModelError  # noqa: E402


def disc(x, y, height=128, width=128):
    image = cv2.circle(np.full((height, width, 3), 60, np.uint8), (x, y), 16, (240, 240, 240), -1)
    return cv2.circle(image, (x, y), 6, (0, 0, 0), -1), [x - 16, y - 16, x + 16, y + 16]


@pytest.fixture
def examples(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "BATCH_SHAPES", ((64, 8),))
    folder = tmp_path / "discs"
    folder.mkdir()
    with (folder / "labels.jsonl").open("w") as labels:
        for index, (x, y) in enumerate(np.random.default_rng(0).integers(30, 98, (60, 2)).tolist()):
            image, box = disc(x, y)
            cv2.imwrite(str(folder / f"{index}.png"), image)
            print(json.dumps({"image": f"{index}.png", "hands": [{"box": box}]}), file=labels)
    return load_examples(folder)


def test_a_short_run_learns_to_find_a_shape_in_pictures_of_any_size(examples, tmp_path):
    scores = train_proposal_net(examples, tmp_path / "net.onnx", steps=120)
    assert scores["discs"] > 0.9
    net = ProposalNet(tmp_path / "net.onnx")
    for _ in range(5):  # enough for each size to get a model of its own
        for image, box in (disc(150, 40, 101, 203), disc(30, 60, 96, 96)):
            assert ious(net.propose(image, 0.1).boxes, box)[0, 0] > 0.6
    assert net.propose(np.zeros((1, 1, 3), np.uint8), 0.1).centre_map.shape == (1, 1)


def test_an_interrupted_run_resumes_to_the_same_file(examples, tmp_path, monkeypatch):
    whole, resumed, checkpoint = (tmp_path / name for name in ("a.onnx", "b.onnx", "checkpoint"))
    train_proposal_net(examples, whole, steps=6)
    advance, taken = trainer._Run.advance, []

    def interrupted_once(run, *arguments):
        taken.append(run.step)
        if len(taken) == 5:
            raise KeyboardInterrupt
        advance(run, *arguments)

    monkeypatch.setattr(trainer, "SAVE_EVERY_STEPS", 3)
    monkeypatch.setattr(trainer._Run, "advance", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train_proposal_net(examples, resumed, steps=6, checkpoint=checkpoint)
    train_proposal_net(examples, resumed, steps=6, checkpoint=checkpoint)
    assert taken == [0, 1, 2, 3, 4, 3, 4, 5]
    assert resumed.read_bytes() == whole.read_bytes()


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused_and_kept(examples, tmp_path):
    out, checkpoint = tmp_path / "net.onnx", tmp_path / "checkpoint"
    train_proposal_net(examples, out, steps=1, checkpoint=checkpoint)
    with pytest.raises(BadInputError, match="seed 0"):
        train_proposal_net(examples, out, seed=1, steps=2, checkpoint=checkpoint)
    half = checkpoint.read_bytes()[:100_000]
    checkpoint.write_bytes(half)
    with pytest.raises(BadInputError, match="damaged"):
        train_proposal_net(examples, out, steps=2, checkpoint=checkpoint)
    assert checkpoint.read_bytes() == half


def test_a_wider_net_starts_with_the_answers_of_a_narrower_one(tmp_path, monkeypatch):
    images = torch.from_numpy(np.random.default_rng(0).integers(0, 256, (4, 64, 96, 3), np.uint8))
    wide, path = Network(), tmp_path / "net.onnx"
    monkeypatch.setattr("handloop.training.proposal.network.WIDTHS", (8, 16, 24, 32, 20))
    narrow = Network()
    torch.optim.swa_utils.update_bn([images], narrow)
    export(narrow, path, images)
    warm_start(wide, path, images)
    expected = narrow.eval()(images)[:, :13].detach().numpy()
    assert wide(images)[:, :13].detach().numpy() == pytest.approx(expected, abs=0.02)

    export(wide, path, images)
    with pytest.raises(ModelError, match="layers of a proposal net"):
        warm_start(narrow, path, images)


def test_held_out_photos_alone_are_not_trained_on(examples, tmp_path):
    with pytest.raises(BadInputError, match="held out"):
        train_proposal_net([e for e in examples if e.held_out], tmp_path / "net.onnx", steps=1)


def test_the_exported_file_is_small_and_agrees_with_the_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HANDLOOP_PRECISION", "f32")
    image = np.random.default_rng(0).integers(0, 256, (72, 104, 3), np.uint8)
    network, path = Network(), tmp_path / "net.onnx"
    torch.optim.swa_utils.update_bn([torch.from_numpy(image[None])], network)
    export(network, path, torch.from_numpy(image[None]))
    expected = network.eval()(torch.from_numpy(image[None]))[0, 0].sigmoid().detach().numpy()
    assert ProposalNet(path).propose(image, 0.5).centre_map == pytest.approx(expected, rel=1e-3)
    assert path.stat().st_size < 5e6
    path.write_bytes(path.read_bytes()[:500_000])
    with pytest.raises(ModelError, match="damaged"):
        ProposalNet(path)
