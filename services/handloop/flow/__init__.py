"""Sparse optical flow that survives changes of light and large motion (thesis ch. 3)."""

from handloop.flow.estimator import FlowEstimator, sparse_flow

__all__ = ["FlowEstimator", "sparse_flow"]
