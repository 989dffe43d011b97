"""Find hands in one frame (thesis ch. 2)."""
