"""The carrier's rules, in plain Python."""
