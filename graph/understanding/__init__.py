"""The interpreters, which turn a message into commands, and how the local one is trained."""
