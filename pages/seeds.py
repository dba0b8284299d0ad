from canon.ui import seeds, shell
from canon.ui.run.status import build_button

actions = shell.header(
    "Seeds", "A few rows that show Canon what belongs in each column. Optional for people, organisations and places."
)
project = shell.project()
run = project.runs.latest()
with actions:
    if run and run.running:
        shell.link_to("run", "A run is going. Your edits apply to the next one", ":material/progress_activity:")
    elif not project.data.size:
        shell.link_to("data", "Add data, to see what each seed explains", ":material/description:")
    else:
        build_button(project)
table = seeds.kind_tabs(project)
seeds.toolbar(project, table)
seeds.grid(project, table)
seeds.offer_roles(project, table)
seeds.suggestions(project, table)
if project.data.size:
    project.runs.get_ready()
