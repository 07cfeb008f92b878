"""Refit all that the local interpreter learns: `uv run --group train python -m parceldesk.carrier.training`."""
