import re
import subprocess

import httpx

from tests.support.crawling import BIN
from tests.support.nodes import eventually


def test_the_demo_serves_real_runs_from_a_database_of_its_own_and_can_start_more(tmp_path):
    """With no Chromium in reach, so that only the quick study runs."""
    environment = {"HOME": tmp_path, "PATH": tmp_path, "PRIVOBS_DATA_DIR": tmp_path, "PRIVOBS_DATABASE_URL": "not mine"}
    command = [BIN / "privobs", "demo", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = (
                re.match(r"Open (\S+) and log in as (\w+) with the password (\w+)", line) for line in process.stdout
            )
            url, *login = next(filter(None, lines)).groups()
            with httpx.Client(base_url=url, auth=tuple(login), trust_env=False, timeout=120) as client:
                changed = {change["domain"] for change in client.get("/api/changes").json()["items"]}
                run = client.post("/api/studies/1/runs").json()["id"]
                eventually(lambda: client.get(f"/api/runs/{run}").json()["state"] == "done")
                points = client.get("/api/studies/1/statistics").json()["points"]
        finally:
            process.terminate()
    assert changed == {"harbour-books.test", "alpen-reisen.test", "atelier-bleu.test", "morning-courier.test"}
    found = [point["statistics"]["pp_found"]["yes"] for point in points]
    assert [count - found[0] for count in found] == [0, 0, 0, 1, 1]
    assert [path.parent.name for path in tmp_path.rglob("*.sqlite")] == ["demo"]
