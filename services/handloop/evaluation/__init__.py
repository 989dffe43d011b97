"""Metrics and rendered test scenes."""
