"""The `canon` command: arguments in, API calls, progress out.

Each module holds one group of commands and imports the engine inside them, so that `--help` stays quick.
"""

import gc
import sys
from io import TextIOWrapper

import typer

from canon.cli import add, app, evaluate, export, extract, link, nominal, run
from canon.cli.console import announce_compiling
from canon.cli.startup import set_up_process
from canon.errors import CanonError

cli = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
cli.callback(invoke_without_command=True)(app.app_by_default)
cli.command()(app.app)
cli.command()(run.run)
cli.command()(add.add)
cli.command()(evaluate.evaluate)
cli.command()(evaluate.experiment)
cli.command()(extract.extract)
cli.command()(extract.train_finder)
cli.command()(export.export)
cli.command()(link.link)
cli.command()(nominal.tag)
cli.command()(nominal.train)
cli.command()(nominal.tagger_tables)
cli.command()(nominal.rebuild_tagger)


def main() -> None:
    set_up_process()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    announce_compiling()
    try:
        cli()
    except (CanonError, OSError) as error:
        print(f"canon: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the collection at exit
