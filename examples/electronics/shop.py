"""Sort a list of electronics, look each up, and recommend one: `python shop.py items.txt laptop`."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, Field

from graph.model import Exchange, ask_model
from graph.tool import Argument, tool
from graph.values import Mention, Reader
from parceldesk.standalone import open_assistant

Category = Literal["laptop", "phone", "headphones", "something else"]
PROMPT = "Product: {item}\nIs it a laptop, a phone, headphones or something else? Answer in JSON."
CATALOGUE: dict[str, dict[str, Any]] = json.loads(Path(__file__).with_name("catalogue.json").read_bytes())
AT_ONCE = 10  # the most lookups that one message may make
shelves: dict[str, list[str]] = {}


class Sorted(BaseModel):
    category: Category = Field(alias="it is")


class Products(Reader):
    """Code finds the catalogue's names in a message, so the lookups need no model."""

    name, stand_in = "product", "this product"

    def find(self, text: str) -> Iterator[Mention]:
        for product in CATALOGUE:
            for found in re.finditer(re.escape(product), text, re.IGNORECASE):
                yield Mention(self.name, *found.span(), product)


@tool(read_only=True, render=str, examples=["price and specifications of the Dune Mini phone"])
def product_details(product: Annotated[str, Argument(Products())]) -> str:
    """Get a product's price and specifications."""
    return "{}: ${price}, rated {rating}; {specifications}".format(product, **CATALOGUE[product])


@tool(read_only=True, render=str, examples=["Which tablet do you recommend?"])
def recommend(category: Category) -> str | None:
    """Recommend the best product in a category."""
    stocked = [item for item in shelves.get(category, []) if item in CATALOGUE]
    best = max(stocked, key=lambda item: CATALOGUE[item]["rating"], default=None)
    return best and f"I recommend the {best}, the best rated in its category."


def categorise(items: list[str], model: BaseChatModel | None) -> dict[str, list[str]]:
    """The model gives only each item's category, so it can neither lose an item nor invent one."""
    groups: dict[str, list[str]] = {}
    for item in items:
        question = Exchange(PROMPT.format(item=item))
        answer = Sorted.model_validate_json(ask_model(model, question, Sorted.model_json_schema()).output)
        groups.setdefault(answer.category, []).append(item)
    return groups


if __name__ == "__main__":
    file, wanted = sys.argv[1:]
    spelling = {product.lower(): product for product in CATALOGUE}
    lines = filter(None, map(str.strip, Path(file).read_text("utf-8-sig").splitlines()))
    items = [spelling.get(line.lower(), line) for line in lines]
    with open_assistant("Example Electronics", "compare products", product_details, recommend) as assistant:
        shelves |= categorise(items, assistant.context.model)
        print(json.dumps(shelves))
        known = [item for item in items if item in CATALOGUE]
        for start in range(0, len(known), AT_ONCE):
            print(assistant.ask(f"Price and specifications of {', '.join(known[start : start + AT_ONCE])}").text)
        print(*(f"{item}: not in the catalogue\n" for item in items if item not in CATALOGUE), sep="")
        print(assistant.ask(f"Which {wanted} do you recommend?").text)
