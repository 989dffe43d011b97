"""What a session has learned, its encoding, and the stores in which it outlives its worker."""
