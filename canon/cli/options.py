"""Options that several commands share."""

from typing import Annotated

import typer


def _checked(address: str | None) -> str | None:
    """Refuse an unsafe address before any input is read."""
    from canon.inference.executors import checked_address

    return address and checked_address(address)


Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", callback=_checked, help="Run on a Dask cluster: tls://HOST:PORT, 127.0.0.1:PORT or local."
    ),
]
