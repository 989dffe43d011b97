"""The thesis's particle filter, which both profiles use."""
