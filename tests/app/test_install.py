"""The package works away from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo(source, environment, serving, tmp_path):
    uv = environment.get("UV") or shutil.which("uv")
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
        (package,) = tmp_path.glob("*.whl")
    away = {name: value for name, value in environment.items() if name not in ("PARCELDESK_COMPANY", "PARCELDESK_HOME")}
    away |= {
        "UV_TOOL_DIR": str(tmp_path / "tools"),
        "UV_TOOL_BIN_DIR": str(tmp_path / "bin"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
    }
    subprocess.run([uv, "tool", "install", "--quiet", "--python", sys.executable, package], env=away, check=True)
    program = tmp_path / "bin" / "parceldesk"

    lines = "".join(
        json.dumps({"thread": "t", "message": m}) + "\n" for m in ("track TRK123456789", "Can I pay with Visa?")
    )
    done = subprocess.run(
        [program, "chat", "--json"], input=lines, env=away, cwd=tmp_path, capture_output=True, text=True
    )
    tracked, answered = map(json.loads, done.stdout.splitlines())
    assert "In Transit" in tracked["text"] and answered["sources"] and "Company folder: " in done.stderr
    with serving(program, "serve", "--port", env=away) as served:
        assert served.get("/").status_code == served.get("/embed.js").status_code == 200
        assert served.say("track TRK123456789")["calls"]
