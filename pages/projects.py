from canon.ui import projects, shell

with shell.header(
    "Projects", "From English or Chinese text to a table of who is who, what they do and who they are with."
):
    projects.creation_buttons()
if project := shell.open_project():
    projects.overview(project)
projects.listing()
