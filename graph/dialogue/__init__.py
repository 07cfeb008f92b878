"""From commands and memory to the next step. Nothing here reads a customer's words: it only carries them."""
