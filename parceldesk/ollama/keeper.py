"""Run a command until standard input closes, so that it ends even when its owner is killed."""

import os
import subprocess
import sys
from threading import Thread


def main() -> int:
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)

    def stop_with_owner() -> None:
        os.read(0, 1)
        child.terminate()
        try:
            child.wait(10)
        except subprocess.TimeoutExpired:
            child.kill()

    Thread(target=stop_with_owner, daemon=True).start()
    return child.wait()


if __name__ == "__main__":
    sys.exit(main())
