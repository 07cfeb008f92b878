"""The manual's commands run, its examples load, and what it names exists."""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
import typer
from browsing import SECRET
from markdown_it import MarkdownIt

from parceldesk.carrier.files.company import read_company
from parceldesk.cli import app
from parceldesk.settings import Settings

ROOT = Path(__file__).parents[2]
PAGES = {path.relative_to(ROOT).as_posix(): path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
MANUAL = "\n".join(path.read_text("utf-8") for path in PAGES.values())


def blocks(page, language):
    return [t.content for t in MarkdownIt().parse(PAGES[page].read_text("utf-8")) if t.info == language]


@pytest.fixture
def follow(environment, program, tmp_path):
    """Run a page's commands in order, in one shell, and return what they print."""

    def follow(page, address="", **variables):
        script = "".join(blocks(page, "sh")).replace("http://127.0.0.1:8501", address)
        variables["PATH"] = f"{Path(program).parent}:{environment['PATH']}"
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script], env=environment | variables, cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0, done
        return done.stdout.decode()

    return follow


@pytest.mark.servers
def test_a_new_company(follow, run, tmp_path):
    assert "1 added" in follow("docs/your-company.md", PARCELDESK_HOME=str(tmp_path / "new"))
    (tmp_path / "my-company" / "tools").mkdir()
    (tmp_path / "my-company" / "tools" / "queue.py").write_text(*blocks("docs/your-company.md", "python"))
    own = {"PARCELDESK_COMPANY": str(tmp_path / "my-company"), "PARCELDESK_HOME": str(tmp_path / "new")}
    asked = run("chat", "--json", stdin=b'{"thread": "t", "message": "Is the Hull depot busy?"}\n', **own)
    assert "20 minutes" in asked.stdout


@pytest.mark.servers
def test_the_editors_developers_and_staffs_pages(follow, tmp_path):
    (tmp_path / "questions.csv").write_text(*blocks("docs/editors.md", "csv"))
    assert "3 of 3 passed" in follow("docs/editors.md")
    assert re.search(r"(?s)understand.*No difference.*Saved", follow("docs/developers.md"))
    assert "/staff/sign-in?secret=" in follow("docs/staff.md")


@pytest.mark.servers
def test_the_api_behind_a_public_name(follow, serving, program, environment):
    (line,) = blocks("docs/deployment.md", "sh")
    command = [program if word == "parceldesk" else word for word in shlex.split(line)[:-1]]
    with serving("env", *command, env=environment | {"PARCELDESK_STAFF_SECRET": SECRET}) as served:
        assert served.get("/", headers={"Host": "help.post.example"}).is_success
        assert re.search(r'(?s)\$25\.00.*event: reply.*"status":"ok"', follow("docs/api.md", served.address))


@pytest.mark.parametrize("settings_text", blocks("docs/your-company.md", "toml"))
def test_each_example_of_settings_loads(settings_text, tmp_path):
    (tmp_path / "company.toml").write_text("".join([*blocks("docs/company.md", "toml"), settings_text]), "utf-8")
    company = read_company(tmp_path)
    assert all(getattr(company, name) for name in tomllib.loads(settings_text))


def test_the_reference_has_every_command_option_and_setting():
    commands, reference = typer.main.get_command(app).commands, PAGES["docs/reference.md"].read_text("utf-8")
    for name, command in commands.items():
        own = {option for parameter in command.params for option in parameter.opts + parameter.secondary_opts}
        own = {option for option in own if option.startswith("--")} - {"--browser"}
        named = [" ".join(re.findall(rf"\bparceldesk {name}\b([^`\n#]*)", text)) for text in (reference, MANUAL)]
        assert f"`parceldesk {name}" in reference
        assert [set(re.findall(r"--[a-z-]+", words)) for words in named] == [own, own]
    assert set(re.findall(r"(?m)(?:^|`)parceldesk ([a-z]+)", MANUAL)) == commands.keys()
    variables = {f"PARCELDESK_{name.upper()}" for name in Settings.model_fields.keys() - {"ollama_host"}}
    assert set(re.findall(r"PARCELDESK_\w+", MANUAL)) == variables


@pytest.mark.parametrize("page", PAGES)
def test_links_and_paths_lead_somewhere(page):
    text = PAGES[page].read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    for named in re.findall(r"(?<![\w/])(?:parceldesk|graph|knowledge|benchmarks|examples|tests)/[\w./-]*[\w/]", text):
        assert (ROOT / named).exists()
