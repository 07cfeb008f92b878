"""Ticket prices. With no template, the model words the answer, here through an OpenAI-compatible endpoint."""

from graph.tool import tool
from parceldesk.standalone import open_assistant

FARES = {"london": 799, "paris": 899, "tokyo": 1400, "berlin": 499}


@tool(read_only=True, purpose="find the fare", examples=["How much is a flight to Rome?", "fare to Cairo please"])
def ticket_price(city: str) -> str | None:
    """Get the price of a return ticket to a city."""
    fare = FARES.get(city.lower())
    return f"${fare} return" if fare else None


if __name__ == "__main__":
    with open_assistant("Example Air", "tell you our fares", ticket_price, through_openai=True) as assistant:
        assistant.chat()
