"""Results as files: JSON lines, CSV, MOTChallenge, COCO and annotated video."""
