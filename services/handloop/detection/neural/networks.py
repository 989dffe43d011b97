"""How the hybrid tracker sees the two networks, in this process or on a server."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from handloop.detection.forest.trees import Forest
from handloop.detection.neural.landmark_net import OUTPUTS, PIXELS, LandmarkNet, LargeNet
from handloop.detection.neural.proposal_net import ProposalNet, Proposals, decode
from handloop.detection.neural.views import VIEW_SIZES
from handloop.imaging.arrays import Floats, Image
from handloop.models.store import model_path
from handloop_types import ModelError

PROPOSAL_FILE, LANDMARK_FILE = "proposal.onnx", "landmarks.onnx"
FAINTEST = 0.1


class NetworkSource(Protocol):
    def propose(self, view: Image) -> Proposals | None:
        """Search a BGR picture for hands and faces. None if the net could not be asked."""

    def read(self, crops: Sequence[Image]) -> Floats:
        """(N, OUTPUTS) answers for crops from `hand_crop` or `large_crop`, each by its own net."""


class Searcher:
    """The proposal net in this process. Any thread may run it.

    Args:
        for_video: Compile for the sizes that a tracker's searches have.
    """

    def __init__(self, models: Path | str | None, for_video: bool = True) -> None:
        self._proposal = ProposalNet(proposal_net_path(models), VIEW_SIZES if for_video else ())

    def propose(self, view: Image, min_score: float = FAINTEST) -> Proposals:
        return self._proposal.propose(view, min_score)


class Reader:
    """Both landmark nets in this process. Any thread may run them."""

    def __init__(self, models: Path | str | None) -> None:
        self._small, self._large = LandmarkNet(model_path(LANDMARK_FILE, models)), LargeNet(models)

    def read(self, crops: Sequence[Image]) -> Floats:
        answers = [(self._small if len(one) == PIXELS else self._large).run(one) for one in crops]
        return np.array(answers, np.float32).reshape(-1, OUTPUTS)


class Networks(Searcher, Reader):
    """Both."""

    def __init__(self, models: Path | str | None) -> None:
        Searcher.__init__(self, models)
        Reader.__init__(self, models)


class NoNetworks:
    """Sees nothing, so that a tracker's kernels can be compiled with neither net loaded."""

    def propose(self, view: Image) -> Proposals:
        return decode(np.zeros((13, 2, 2), np.float32), FAINTEST)

    def read(self, crops: Sequence[Image]) -> Floats:
        return np.zeros((len(crops), OUTPUTS), np.float32)


def proposal_net_path(models: Path | str | None) -> Path:
    proposal = model_path(PROPOSAL_FILE, models)
    if model_path(Forest.FILE, models).parent == Path(models or "") != proposal.parent:
        raise ModelError(f"{models} holds a forest but no proposal net; use `--profile classic`")
    return proposal
