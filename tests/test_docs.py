"""The manual's examples run as they are written."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SERVED = "http://127.0.0.1:8000"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    """All but those that start a server or need a cluster; other tests run their like."""
    lines = re.findall(r"(?m)(?:^|/)((?:zorse|curl) .*)", "".join(blocks(page, "sh")))
    return [line for line in lines if not re.search(r"zorse serve|--ray", line)]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda page: page.name
)
def test_examples(page, cli, photos, request):
    Path("samples").symlink_to(ROOT / "samples")
    for row, line in enumerate(Path("samples/animals.csv").read_text().splitlines()[1:]):
        (folder := Path("animals", line.split(",")[0])).mkdir(parents=True)
        for n in range(2):
            photos["pagoda"].crop((80 * row, 9 * n, 80 * row + 200, 300)).save(folder / f"{n}.jpg")
    address = request.getfixturevalue("server") if SERVED in page.read_text() else ""

    for command in commands(page):
        program, *words = shlex.split(command.replace(SERVED, address))
        if program == "curl":
            subprocess.run([program, "--noproxy", "*", *words], check=True)
        else:
            status, _, errors = cli(*words)
            assert status == 0, errors
    for program in blocks(page, "python"):
        exec(program.replace(SERVED, address), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
