"""Build the shipped models from labelled images."""
