"""The example of docs/own-study.md, run with the commands that stand there."""

import json
import os
import re
import subprocess

import pytest

from tests.support.crawling import BIN, ROOT
from tests.support.plain_page import page

BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "own-study.md").read_text(), re.DOTALL))
FONT = "<style>@font-face {{ font-family: f; src: url({}/f.woff2) }} p {{ font-family: f }}</style>"


@pytest.mark.parametrize("command", BLOCKS["sh"].splitlines(), ids=["privobs", "scrapy"])
def test_the_documented_study_runs_from_any_folder(web, tmp_path, command):
    web.page("https://remote.test/", page(FONT.format("https://fonts.test")))
    web.page("https://local.test/", page(FONT.format("https://static.local.test")))
    (tmp_path / "fonts.py").write_text(BLOCKS["python"])
    (tmp_path / "sites.csv").write_text("remote.test\nlocal.test\ngone.invalid\n")
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    rows = map(json.loads, (tmp_path / "fonts.jsonl").read_text().splitlines())
    assert {row["domain"]: (row["remote_fonts"], row["font_hosts"]) for row in rows} == {
        "remote.test": (True, ["fonts.test"]),
        "local.test": (False, []),
        "gone.invalid": (None, None),
    }
