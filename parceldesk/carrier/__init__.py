"""All that is particular to a parcel carrier."""

from pathlib import Path

LOCALES = Path(__file__).with_name("locales")
PHRASINGS = Path(__file__).with_name("phrasings.tsv")
WEIGHTS = Path(__file__).with_name("interpreter.safetensors")
