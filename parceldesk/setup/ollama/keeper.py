"""Keep a command running until standard input closes, so that it ends even when its owner is killed."""

import os
import subprocess
import sys
from threading import Event, Thread


def main() -> int:
    orphaned = Event()

    def watch_owner() -> None:
        os.read(0, 1)
        orphaned.set()

    Thread(target=watch_owner, daemon=True).start()
    runs = 0
    while not orphaned.is_set():
        child, runs = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL), runs + 1
        ticks = 0
        while child.poll() is None and not orphaned.wait(0.2):
            ticks += 1
        child.terminate()
        try:
            status = child.wait(10)
        except subprocess.TimeoutExpired:
            child.kill()
            return 1
        if runs == 1 and status > 0 and ticks < 50:  # it can't start, and the owner must hear of that
            return status
        orphaned.wait(1)
    return 0


if __name__ == "__main__":
    sys.exit(main())
