from canon.ui import shell
from canon.ui.nominal import common, tag

actions = shell.header("Tag", "Find the common nouns in Chinese text that refer to people, organisations and places.")
project = shell.open_project()
with actions:
    tagger = common.model_choice(project).load()
documents = tag.source()
tagged = tag.tagged(documents, tagger, project)
with actions:
    tag.correct_button(project, documents)
    common.download_menu(lambda: tagged, "tagged")
tag.result(tagged, tagger)
