"""What moves with a hand, learned while tracking it, and where that says the hand is (ch. 5)."""
