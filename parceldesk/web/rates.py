"""Each client's allowance of messages and of tracking lookups."""

import time
from ipaddress import IPv6Address, ip_address, ip_network
from math import ceil

from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from parceldesk.errors import RateError


def client_of(host: str) -> str:
    """An IPv6 customer has a whole /64 to choose addresses from."""
    try:
        address = ip_address(host)
    except ValueError:
        return host
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host


class Allowance:
    def __init__(self, rate: str) -> None:
        self._rate = None if rate == "off" else parse(rate)
        self._counts = FixedWindowRateLimiter(MemoryStorage())

    def take(self, client: str) -> bool:
        return not self._rate or self._counts.hit(self._rate, client)

    def require(self, client: str) -> None:
        if self._rate and not self.take(client):
            raise RateError(max(1, ceil(self._counts.get_window_stats(self._rate, client).reset_time - time.time())))
