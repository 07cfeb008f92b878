"""The staff's shared secret, and the passes that signing in with it gives."""

import hmac
import secrets
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import quote

from itsdangerous import TimestampSigner

from parceldesk.errors import OperatorError
from parceldesk.records import Records
from parceldesk.settings import Settings

PASS_SECONDS = 14 * 24 * 3600
FACT = "staff secret"


@dataclass(frozen=True)
class Access:
    settings: Settings
    records: Records

    def secret(self) -> str:
        """Read each time, so that a new one ends the old passes at once, in every process."""
        chosen = self.settings.staff_secret
        return chosen.get_secret_value() if chosen else self.records.fact(FACT)

    def renew(self) -> None:
        if self.settings.staff_secret:
            raise OperatorError("PARCELDESK_STAFF_SECRET sets the secret. Change that variable, and restart.")
        self.records.set_fact(FACT, secrets.token_urlsafe(24))

    def link(self, address: str) -> str:
        return f"{address}/staff/sign-in?secret={quote(self.secret(), safe='')}"

    def pass_for(self, offered: str) -> str | None:
        secret = self.secret()
        is_right = secret and hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
        return _signer(secret).sign("staff").decode() if is_right else None

    def admits(self, staff_pass: str) -> bool:
        return bool(staff_pass and (secret := self.secret()) and _signer(secret).validate(staff_pass, PASS_SECONDS))


def _signer(secret: str) -> TimestampSigner:
    return TimestampSigner(secret, digest_method=sha256)
