"""Fit the local interpreter. Nothing here is imported to serve a customer."""
