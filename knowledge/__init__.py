"""Documents: loading, splitting, the index and search."""
