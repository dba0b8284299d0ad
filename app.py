"""The workbench: its pages and its server. Start it with `canon` or `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import BaseRoute

from canon.ui import endpoint, frame

# For each section of the menu, its pages: the file in pages/, the title and the Material icon.
PAGES = {
    "": [
        ("projects", "Projects", "folder_open"),
    ],
    "Build a table": [
        ("data", "Data", "description"),
        ("seeds", "Seeds", "edit_note"),
        ("run", "Run", "play_circle"),
        ("inspect", "Inspect", "table_view"),
        ("review", "Review", "rule"),
        ("list", "Match a list", "checklist"),
        ("lookup", "Look up names", "person_search"),
    ],
    "Explore": [
        ("profile", "Profile", "badge"),
        ("reader", "Reader", "menu_book"),
        ("network", "Network", "hub"),
    ],
    "Measure": [
        ("evaluate", "Evaluate", "speed"),
        ("errors", "Error analysis", "troubleshoot"),
    ],
    "Tag and teach": [
        ("tag", "Tag", "sell"),
        ("annotate", "Annotate", "ink_highlighter"),
        ("train", "Train", "model_training"),
    ],
}
ROUTES: list[BaseRoute] = [endpoint.reconciliation]


def main() -> None:
    frame.dress()
    menu = {
        section: [st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:") for name, title, icon in pages]
        for section, pages in PAGES.items()
    }
    frame.show(st.navigation(menu, expanded=True))


app = st.App(
    main,
    routes=ROUTES,
    middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])],
    on_script_error=frame.handle_error,
)
