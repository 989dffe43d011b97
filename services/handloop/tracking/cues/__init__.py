"""What a session learns of its scene: colours, motion, background and context."""
