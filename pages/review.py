from canon.ui import downloads, lists, review, shell

actions = shell.header("Review", "Answer the questions that settle the most mentions first. Stop whenever you like.")
project, result = shell.project(), shell.result()
with actions:
    review.skipped_button(project)
    downloads.menu(project)
if not lists.question(project, result):
    review.question(project, result)
review.decisions(project)
