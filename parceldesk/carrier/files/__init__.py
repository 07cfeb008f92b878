"""Read the company folder's settings and tables."""
