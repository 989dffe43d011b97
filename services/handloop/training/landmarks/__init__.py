"""Trains the small landmark net on what MediaPipe's large one reads in clean pictures."""
