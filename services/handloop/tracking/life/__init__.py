"""What becomes of a track in either profile: its ID, its smoothing and its report."""
