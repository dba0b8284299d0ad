def test_pasted_seeds_are_not_dropped_for_a_file(workspace, open_page):
    project = workspace.create("Letters")
    page = open_page("seeds", project)
    page.press("Paste or upload")
    page.app.text_area[0].set_value("last\nMarsh")
    page.app.file_uploader[0].set_value(("seeds.csv", b"last\nReyes\n", "text/csv"))
    page.find("button", "Use these seeds").click()
    page.press("Paste or upload")  # Without a browser, this is what keeps a dialog open.
    assert "both pasted cells and a file" in page.text
    assert project.seeds.are_untouched


def test_the_history_counts_only_the_seeds_that_were_new(workspace):
    project = workspace.create_sample()
    seeds = project.seeds.frame()
    seeds.loc[1, "last"] = "Marsh"
    project.seeds.add_rows(seeds)
    assert project.next_undo().description == "Added 1 seed"
