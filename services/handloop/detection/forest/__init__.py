"""The thesis's detector: a Hough forest, its leaf priors and a linear second stage."""
