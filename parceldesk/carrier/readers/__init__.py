"""Readers for the values in shipping requests."""
