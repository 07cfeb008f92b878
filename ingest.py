"""The editors' command: `python ingest.py` is `parceldesk ingest`."""

from parceldesk.cli import main

if __name__ == "__main__":
    main("ingest")
