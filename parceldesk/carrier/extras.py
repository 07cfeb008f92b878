"""Services that a customer describes and doesn't name: "could someone fetch it from my flat?"

Carriers sell much the same extras under different names. The tagger tells which kind of extra some words mean, and
which kind each of the company's services is.
"""

from collections.abc import Callable
from functools import lru_cache

from graph.understanding.tagger import Tagger
from parceldesk.carrier.domain.tariff import Service, Tariff

EVERY = "service.all"


class Extras:
    def __init__(self, tagger: Tagger, tariff: Callable[[], Tariff]) -> None:
        self._tagger, self._tariff = tagger, tariff
        self._kind = lru_cache(maxsize=256)(self._tagged)

    def __call__(self, role: str) -> list[str]:
        """The one service of this kind. Where there are two, the customer must name one."""
        services = self._tariff().services
        if role == EVERY:
            return list(services)
        names = [name for name, service in services.items() if self._kind(service) == role]
        return names if len(names) == 1 else []

    def _tagged(self, service: Service) -> str:
        text = f"{', '.join((service.name, *service.aliases))}: {service.description}"
        tagging = self._tagger.tag(text, ["catalogue"])
        return tagging.roles[int(tagging.chances[1:-1].mean(0).argmax())]
