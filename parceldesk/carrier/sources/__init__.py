"""The carrier's live systems. Each is read at every call, and nothing from it is kept for the next."""
