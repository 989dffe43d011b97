"""Our trained weights, and where to find the rest."""
