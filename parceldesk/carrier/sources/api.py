"""Track and price parcels through the company's HTTP API. docs/carrier-api.yaml is the contract."""

import time
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import quote

import httpx
from babel.numbers import get_currency_precision
from pydantic import BaseModel, Field, ValidationError

from parceldesk.carrier.domain.company import Api
from parceldesk.carrier.domain.shipments import Shipment
from parceldesk.carrier.domain.tariff import Tariff
from parceldesk.carrier.sources.rows import shipment_from
from parceldesk.errors import SourceError
from parceldesk.settings import with_secrets

MAX_BYTES = 2**20
Amount = Annotated[Decimal, Field(gt=-(10**12), lt=10**12, decimal_places=4)]
Answer = TypeVar("Answer", bound=BaseModel)


class Parcel(BaseModel, extra="allow"):
    events: list[dict[str, Any]] | None = None


class PriceLine(BaseModel):
    label: str = Field(min_length=1, max_length=100)
    amount: Amount


class LivePrice(BaseModel):
    currency: str
    total: Annotated[Amount, Field(gt=0)]
    lines: list[PriceLine] = Field([], max_length=20)


class Nothing(BaseModel):
    """A proxy or a wrong address gives a 404 too, so only this body means that there is no such thing."""

    error: Literal["not_found"]


def find_shipment(source: Api, number: str, tariff: Tariff) -> Shipment | None:
    parcel = _ask(source, Parcel, "GET", f"/shipments/{quote(number, safe='')}")
    return shipment_from(number, parcel.model_extra or {}, parcel.events or [], tariff) if parcel else None


def find_price(source: Api, parcel: dict[str, object], currency: str) -> LivePrice | None:
    price = _ask(source, LivePrice, "POST", "/quotes", parcel)
    if price and price.currency.upper() != currency:
        raise SourceError(f"the API's price is not in {currency}")
    if price and price.total != round(price.total, get_currency_precision(currency)):
        raise SourceError("the API's total is not rounded to the currency's minor unit")
    if price and price.lines and sum(line.amount for line in price.lines) != price.total:
        raise SourceError("the API's lines don't add up to its total")
    return price


@cache
def _client() -> httpx.Client:
    return httpx.Client()


def _ask(source: Api, shape: type[Answer], method: str, path: str, body: object = None) -> Answer | None:
    url = with_secrets(source.url).rstrip("/") + path
    headers = {name: with_secrets(value) for name, value in (source.headers or {}).items()}
    deadline, content = time.monotonic() + source.seconds, b""
    try:
        with _client().stream(method, url, json=body, headers=headers, timeout=source.seconds) as response:
            if response.status_code not in (200, 404):
                raise SourceError(f"the API answered with status {response.status_code}")
            for piece in response.iter_bytes():  # httpx's timeout is for each read, and an answer may trickle
                content += piece
                if len(content) > MAX_BYTES or time.monotonic() > deadline:
                    raise SourceError("the API's answer is too long, or too slow")
        if response.status_code == 200:
            return shape.model_validate_json(content)
        Nothing.model_validate_json(content)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SourceError(f"the API can't be reached ({type(error).__name__})") from None
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "body")
        raise SourceError(f"the {field} of the API's {response.status_code} answer breaks the contract") from None
    return None
