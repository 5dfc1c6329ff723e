"""`privobs demo`."""

from typing import Annotated

import typer

app = typer.Typer()
demo = typer.Typer(no_args_is_help=True)
app.add_typer(demo, name="demo", help="Try privobs on made-up sites, with no internet.", rich_help_panel="Crawl")


@demo.command()
def crawl(study: Annotated[str, typer.Argument(help="A name from `privobs studies`.")] = "policies") -> None:
    """Run a study on the demo web, which is served on loopback meanwhile."""
    from privobs.cli._crawling import Crawl
    from privobs.demo.server import LocalWeb
    from privobs.demo.web import DOMAINS, publish

    with LocalWeb() as web:
        publish(web)
        job = Crawl({"PRIVOBS_CONNECT_TO": web.address, "PRIVOBS_PROXY": ""}, workers=1, output=None)
        job.finish(job.start(study, ",".join(DOMAINS), {}))
