"""The conversation graph. It knows nothing of shipping: tools bring their own domain."""
