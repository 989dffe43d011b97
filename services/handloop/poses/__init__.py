"""What a hand's landmarks say: its shape in 3D, its pose, its fingers and its pinch."""
