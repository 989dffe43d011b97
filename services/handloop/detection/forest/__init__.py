"""The thesis's detector: a Hough forest, its leaf priors and a second stage."""
