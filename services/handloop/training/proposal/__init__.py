"""Training of the proposal net. This is the only package that imports PyTorch."""
