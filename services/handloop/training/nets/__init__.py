"""What the trainers of the two neural networks share."""
