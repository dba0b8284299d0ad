"""`canon app`: start the workbench."""

import os
import socket
import threading
import time
from pathlib import Path
from typing import Annotated

import typer

from canon.errors import CanonError, InputError
from canon.paths import APP_FOLDER

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="The port. By default, the first free from 8501.")]
Folder = Annotated[
    Path | None,
    typer.Option(file_okay=False, help="The folder that holds the projects. By default, $CANON_WORKSPACE or ~/Canon."),
]
Browser = Annotated[bool, typer.Option(help="Open the workbench in the browser.")]


def app(port: Port = None, workspace: Folder = None, browser: Browser = True) -> None:
    """Start the workbench. It is reachable from this computer only."""
    from streamlit.web.cli import main as streamlit

    port = next(filter(_is_free, [port] if port else USUAL_PORTS), None)
    if port is None:
        raise CanonError("That port is in use, perhaps by another Canon. Choose another with --port.")
    if workspace:
        os.environ["CANON_WORKSPACE"] = str(workspace.expanduser().absolute())
    if browser:
        threading.Thread(target=_open_when_up, args=(port,), daemon=True).start()
    # Flags outrank the user's own Streamlit configuration and environment.
    flags = [f"--server.address={LOOPBACK}", f"--server.port={port}", "--browser.gatherUsageStats=false"]
    streamlit(["run", str(APP_FOLDER / "app.py"), *flags], prog_name="streamlit")


def app_by_default(
    context: typer.Context, port: Port = None, workspace: Folder = None, browser: Browser = True
) -> None:
    """Turn name mentions into a table of entities. With no command, start the workbench."""
    if context.invoked_subcommand is None:
        app(port, workspace, browser)
    elif context.invoked_subcommand == "app":
        context.default_map = {"app": {"port": port, "workspace": workspace, "browser": browser}}
    elif port or workspace or not browser:
        raise InputError(
            f"--port, --workspace and --no-browser are for the workbench, not for `canon {context.invoked_subcommand}`."
        )


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return True


def _open_when_up(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                break
        time.sleep(0.1)
    typer.launch(f"http://{LOOPBACK}:{port}")
