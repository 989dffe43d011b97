"""Training of the proposal net. This is the only package that imports PyTorch."""

from handloop.training.proposal.trainer import train_proposal_net

__all__ = ["train_proposal_net"]
