"""The gRPC server: thin adapters over the library."""
