"""The hybrid profile's detector: the proposal net and the landmark net."""
