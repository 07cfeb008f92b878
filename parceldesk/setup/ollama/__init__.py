"""Finding or starting Ollama, and getting models into it."""
