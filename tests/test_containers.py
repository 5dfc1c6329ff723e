"""What can be checked of the image and the compose file without a container engine."""

import os
import shlex
import shutil
import subprocess

import typer
import yaml

from privobs.cli.main import build
from tests.support.crawling import ROOT

PASSWORDS = {"POSTGRES_PASSWORD": "p@ss/word", "PRIVOBS_NODE_PASSWORD": "secret"}


def compose_config(folder, variables):
    shutil.copy(ROOT / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = ["docker-compose", "--file", "compose.yaml", "config"]
    return subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True)


def test_the_compose_file_has_no_default_password(tmp_path):
    assert "choose one" in compose_config(tmp_path, {}).stderr


def test_the_services_run_commands_that_exist_and_publish_only_the_web_app_on_loopback(tmp_path):
    services = yaml.safe_load(compose_config(tmp_path, PASSWORDS).stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["observatory"]
    assert "127.0.0.1" in str(services["observatory"]["ports"])
    commands = typer.main.get_command(build()).commands
    for words in (services["observatory"]["command"], shlex.split(services["node"]["command"][-1])[1:]):
        options = {option for parameter in commands[words[1]].params for option in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= options


def test_the_image_is_built_from_every_package():
    folders = {file.parent.name for file in ROOT.glob("*/__init__.py")} - {"benchmarks", "tests"}
    assert {"privobs", "spiders"} <= folders
    assert {f"!{folder}" for folder in folders} <= set((ROOT / ".dockerignore").read_text().splitlines())
