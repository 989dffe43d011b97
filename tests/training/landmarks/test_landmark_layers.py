import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from handloop.detection.neural.landmark_net import LargeNet, hand_angle, large_crop  # noqa: E402
from handloop.detection.sighting import Sighting  # noqa: E402
from handloop.evaluation.synthetic import make_scene  # noqa: E402
from handloop.imaging.boxes import landmark_box  # noqa: E402
from handloop.imaging.frame import Frame  # noqa: E402
from handloop.models.landmarks import landmark_net_path  # noqa: E402
from handloop.training.landmarks.network import (  # noqa: E402
    Block,
    Convolution,
    Network,
    mediapipe_blocks,
    scaled,
)
from handloop.training.landmarks.pruning import pruned  # noqa: E402


def block(side=3, stride=1, hidden=12):
    torch.manual_seed(0)
    expand = Convolution(4 * torch.randn(hidden, 3, 1, 1), torch.randn(hidden))
    mix = Convolution(torch.randn(hidden, 1, side, side) / side, 2 + torch.randn(hidden), stride)
    return Block(expand, mix, Convolution(torch.randn(3, hidden, 1, 1), torch.randn(3)), False)


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (3, 2), (5, 1), (5, 2)])
def test_the_depthwise_kernels_give_pytorchs_outputs_and_gradients(side, stride):
    layers = block(side, stride)
    features = torch.randn(2, 8, 6, 3, requires_grad=True)
    ours = layers(features)
    theirs = layers.on_planes(features.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
    leaves = [features, *layers.parameters()]
    slopes = [torch.autograd.grad(one.square().mean(), leaves) for one in (ours, theirs)]
    torch.testing.assert_close([ours, *slopes[0]], [theirs, *slopes[1]], atol=1e-3, rtol=1e-3)


def test_the_imported_layers_answer_as_mediapipes_net_does(monkeypatch):
    monkeypatch.setenv("HANDLOOP_PRECISION", "f32")
    shot = make_scene("wave").render(0.2)
    points = shot.hands[0].landmarks
    guess = Sighting(landmark_box(points), 1, hand_angle(points), points)
    pixels = large_crop(Frame(shot.image, 1.0), guess).image
    with torch.no_grad():
        answer = Network(mediapipe_blocks(landmark_net_path()))(torch.tensor(pixels[None]))[0]
    answer[63:65].sigmoid_()
    np.testing.assert_allclose(answer, LargeNet(None).run(pixels), atol=2e-3, rtol=1e-3)


def test_pruning_takes_dead_and_repeated_channels_and_keeps_the_output():
    whole = block()
    with torch.no_grad():
        whole.mix.bias[:2] = -1000
        for values in (*whole.expand.parameters(), *whole.mix.parameters()):
            values[2:4] = values[4:6]
        images = torch.randint(256, (16, 12, 12, 3), dtype=torch.uint8)
        [small] = pruned([whole], [8], images)
        wanted = whole(scaled(images))
        assert len(small.mix.bias) == 8
        assert (small(scaled(images)) - wanted).std() < 0.02 * wanted.std(dim=(0, 1, 2)).min()
