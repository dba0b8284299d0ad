from canon.ui import projects, shell

with shell.header("Projects", "Turn the names in a pile of text into a table with one row for each person."):
    projects.creation_buttons()
if project := shell.open_project():
    projects.overview(project)
projects.listing()
