"""How the hybrid tracker sees the two networks, in this process or on a server."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from handloop.detection.forest.trees import Forest
from handloop.detection.neural.landmark_net import OUTPUTS, LandmarkNet
from handloop.detection.neural.proposal_net import ProposalNet, Proposals
from handloop.detection.neural.views import VIEW_SIZES
from handloop.imaging.arrays import Floats, Image
from handloop.models.landmarks import landmark_net_path
from handloop.models.store import model_path
from handloop_types import ModelError

PROPOSAL_FILE = "proposal.onnx"
FAINTEST = 0.1


class NetworkSource(Protocol):
    def propose(self, view: Image) -> Proposals | None:
        """Search a BGR picture for hands and faces. None if the net could not be asked."""

    def read(self, crops: Sequence[Image]) -> Floats:
        """The landmark net's (N, OUTPUTS) answers for crops from `hand_crop`."""


class Networks:
    """Both nets in this process. Any thread may run them.

    Args:
        for_video: Compile for the sizes that a tracker's searches have.
    """

    def __init__(self, models: Path | str | None, for_video: bool = True) -> None:
        proposal = model_path(PROPOSAL_FILE, models)
        if model_path(Forest.FILE, models).parent == Path(models or "") != proposal.parent:
            raise ModelError(
                f"{models} holds a forest but no proposal net; use `--profile classic`"
            )
        self._proposal = ProposalNet(proposal, VIEW_SIZES if for_video else ())
        self._landmark = LandmarkNet(landmark_net_path(models))

    def propose(self, view: Image, min_score: float = FAINTEST) -> Proposals:
        return self._proposal.propose(view, min_score)

    def read(self, crops: Sequence[Image]) -> Floats:
        answers = [self._landmark.run(pixels) for pixels in crops]
        return np.array(answers, np.float32).reshape(-1, OUTPUTS)
