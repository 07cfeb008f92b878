"""The chat, the staff pages, the API, and the server behind them."""
