"""Optics, warps and the renderer for see-through displays (thesis ch. 6)."""
