"""Whether the records, the models and the index answer."""

import time
from threading import Condition

from cachetools import TTLCache, cached
from sqlalchemy.exc import SQLAlchemyError

from knowledge.availability import UnavailableError
from parceldesk.web.api.shapes import Health
from parceldesk.web.site import Site


@cached(TTLCache(1, 2), condition=Condition())
def health_of(site: Site) -> Health:
    """Anyone may ask, so one check serves all who ask at about the same time."""
    try:
        site.desk.records.tickets.count_open()
        if search := site.desk.context().search:
            search.find(str(time.time()))  # new words, as embeddings are remembered
    except SQLAlchemyError:
        return Health(status="down", records=False, models=False)
    except UnavailableError:
        search = None
    return Health(status="ok" if search else "degraded", records=True, models=bool(search))
