"""Read company.toml. A fault names the setting and the fix."""

import re
import tomllib
from pathlib import Path
from zoneinfo import available_timezones

import regex
from babel import Locale
from babel.numbers import is_currency
from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from knowledge.formats.grids import read_text
from parceldesk.carrier.domain.company import Company
from parceldesk.errors import OperatorError

HINTS = {"cutoff": 'write a time such as "15:00"', "holidays": "write a list such as [2027-01-01, 2027-05-01]"}
MAX_SECONDS = 10


def read_company(folder: Path) -> Company:
    path = folder / "company.toml"
    if not path.is_file():
        raise OperatorError(f"{path} is missing. Set PARCELDESK_COMPANY to the folder that holds company.toml.")
    try:
        written = tomllib.loads(read_text(path))
        for name, case in (("currency", str.upper), ("weight_unit", str.lower), ("language", language_code)):
            if name in written:
                written[name] = case(str(written[name]))
        company = TypeAdapter(Company).validate_python(written)
        regex.compile(company.tracking_pattern)
    except ValidationError as error:
        raise OperatorError(f"{path} needs mending: {'; '.join(map(_cause, error.errors()))}.") from None
    except regex.error as error:
        raise OperatorError(f"{path}: tracking_pattern must be a regular expression: {error}.") from None
    except (OSError, ValueError) as error:
        raise OperatorError(
            f"{path} is not valid TOML: {error}. Mend that line; text with a backslash needs single quotes."
        ) from None
    if broken := [rule for rule, kept in _rules(company).items() if not kept]:
        raise OperatorError(f"{path} needs mending: {'; '.join(broken)}.")
    return company


def language_code(written: str) -> str:
    """Return the ISO 639-1 code of `de`, `de-AT` or `German`; empty where it is no language."""
    name = re.split(r"[-_]", written.strip().casefold())[0]
    known = Locale("en").languages.items()
    return next((code for code, english in known if len(code) == 2 and name in (code, english.casefold())), "")


def _cause(fault: ErrorDetails) -> str:
    name = ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] != "unexpected_keyword_argument":
        return f"{name}: {HINTS.get(name) or fault['msg'].lower()}"
    if fault["loc"][-1] in Company.__annotations__:
        return f"{fault['loc'][-1]} must stand above the first [section]"
    return f"it has an unknown setting, {name}"


def _rules(company: Company) -> dict[str, bool]:
    database, apis = company.tracking_database, [*filter(None, (company.tracking_api, company.price_api))]
    queries = [database.query, database.events_query or database.query] if database else []
    waits = [source.seconds for source in (database, *apis) if source]
    charges = [company.minimum_charge, *(surcharge.percent for surcharge in company.surcharges)]
    return {
        "name and contact must not be empty": bool(company.name.strip() and company.contact.strip()),
        "currency must be a code such as EUR": is_currency(company.currency),
        "language must be a code such as en": bool(company.language),
        "timezone must be a name such as Europe/Paris": company.timezone in available_timezones(),
        "max_weight and volumetric_divisor must be above zero": min(company.max_weight, company.volumetric_divisor) > 0,
        "cutoff must be a local time such as 15:00": company.cutoff.tzinfo is None,
        "minimum_charge and a surcharge's percent must not be negative": min(charges) >= 0,
        "with price_api, leave out minimum_charge and surcharges": not (company.price_api and any(charges)),
        "keep either tracking_database or tracking_api": not (database and company.tracking_api),
        "a query must pick its parcel with :tracking_number": all(":tracking_number" in query for query in queries),
        "an API's url must start with https://": all(api.url.startswith(("https://", "http://", "$")) for api in apis),
        f"a source's seconds must be above 0 and at most {MAX_SECONDS}": all(0 < wait <= MAX_SECONDS for wait in waits),
        "an MCP server needs either url or command": all(
            bool(server.url) != bool(server.command) for server in (company.mcp or {}).values()
        ),
    }
