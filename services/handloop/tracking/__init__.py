"""Follow hands from frame to frame (thesis ch. 4)."""
