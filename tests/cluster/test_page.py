from playwright.sync_api import expect


def test_the_run_page_takes_only_a_safe_scheduler(server, visit):
    project = server.workspace.create_sample()
    page = visit("run", project)
    page.get_by_role("button", name="Advanced").click()
    box, save = page.get_by_role("textbox", name="Dask scheduler"), page.get_by_role("button", name="Save")
    try:
        box.fill("cluster.invalid:8786")
        save.click()
        expect(page.get_by_text("needs TLS")).to_be_visible()
        assert project.runs.scheduler == ""
        box.fill("local")
        save.click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert project.runs.scheduler == "local"
    finally:
        project.runs.scheduler = ""
