"""What the stages share for one frame."""
