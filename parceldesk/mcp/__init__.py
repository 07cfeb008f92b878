"""Parceldesk as an MCP server."""
