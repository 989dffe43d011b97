"""The gRPC services: one thin adapter for each, and the server round them."""
