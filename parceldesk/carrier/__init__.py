"""The carrier: its tariff, calendar and shipments, and the tools that look them up."""
