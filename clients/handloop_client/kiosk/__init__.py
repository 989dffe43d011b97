"""A full-screen page that gestures control, and the same gestures for other apps."""
