"""What the assistant says: one structure, from which both the text and the page are drawn."""
