"""Get what a start needs, and put the desk together."""
