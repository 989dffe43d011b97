"""The wire format: generated code in `v1`, its limits, and conversions to `handloop_types`."""
