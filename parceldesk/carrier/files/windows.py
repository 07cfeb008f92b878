"""Read a delivery window as people type it: 12:10-13:10, 12.10 - 13.10, 9am to 1pm."""

import re
from datetime import time

CLOCK = r"(\d\d?)(?:[:.h]?([0-5]\d)(?::00)?)? ?(?:([ap])\.? ?m\.?|h|hrs|uhr)?"
WINDOW = re.compile(rf"(?:from |between )?{CLOCK} ?(?:[-‐–—−~/]|to|and|until) ?{CLOCK}")
NOON, MIDNIGHT = 12, 24
EARLIEST_BARE_HOUR = 7  # whoever types "1-3" means the afternoon, but a system that writes it may not


def parse_window(text: str) -> tuple[time, time] | None:
    """Return the start and the end, or None where the text is no window or reads two ways."""
    plain = re.sub(r"(?:12 )?(?:noon|midday)", "12pm", " ".join(text.lower().split()))
    if not (found := WINDOW.fullmatch(plain)):
        return None
    first, first_minute, first_half, last, last_minute, last_half = found.groups("")
    if not (first_half or last_half) and len(first) == 1 and int(first) < EARLIEST_BARE_HOUR:
        return None
    try:
        start = _clock(first, first_minute, first_half or last_half)
        end = _clock(last, last_minute, last_half)
        if last_half and not first_half and start >= end:  # 9-1pm
            start = _clock(first, first_minute, "a")
    except ValueError:
        return None
    return (start, end) if start < end or start > end == time.min else None


def _clock(hour: str, minute: str, half: str) -> time:
    hours = int(hour)
    if half and 0 < hours <= NOON:
        hours = hours % NOON + (NOON if half == "p" else 0)
    return time(0 if hours == MIDNIGHT else hours, int(minute or 0))
