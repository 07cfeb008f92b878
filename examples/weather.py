"""The live weather, from wttr.in. Run this file to chat, or copy it into a company's tools/ folder."""

import os
from typing import Annotated
from urllib.parse import quote

import httpx

from graph.tool import Argument, tool
from parceldesk.standalone import open_assistant

SERVICE = os.environ.get("WEATHER_URL", "https://wttr.in")


@tool(
    read_only=True,
    purpose="check the weather",
    examples=[
        "How warm is it in Lima?",
        "What clothes should I bring to Iceland?",
        "what's the weather like in the capital of Kenya",
        "Which is colder, Oslo or Riga?",
        "Do I need a coat or an umbrella in Hanoi?",
        "current temperature in Perth",
    ],
)
def weather(city: Annotated[str, Argument(inferable=True)]) -> str | None:
    """Get the current weather and temperature in a city, to compare places or to know what to wear or pack."""
    response = httpx.get(f"{SERVICE}/{quote(city, safe='')}", params={"format": "j1"})
    if response.status_code == 404:
        return None
    now = response.raise_for_status().json()["current_condition"][0]
    return f"{int(now['temp_C'])}°C, {now['weatherDesc'][0]['value']}"


if __name__ == "__main__":
    with open_assistant("Weather", "tell you the weather anywhere", weather) as assistant:
        assistant.chat()
