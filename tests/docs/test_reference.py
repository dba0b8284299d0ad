"""What the pages name exists, and what exists is named."""

import re
import tomllib

import canon

LINK = re.compile(r"\]\(([^)\s]+)\)")
REPOSITORY_PATH = re.compile(r"`((?:canon|tests|pages|benchmarks|scripts|docs|sample_data)/[\w./-]*)`")
COMMON_OPTIONS = {"--help", "--overwrite", "--encoding", "--scheduler"}


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    return {name for option in command.params for name in option.opts + option.secondary_opts if name[:2] == "--"}


def test_links_lead_somewhere(any_page, page):
    for link in LINK.findall(any_page.prose):
        if not link.startswith(("http://", "https://")):
            name, _, anchor = link.partition("#")
            target = any_page.path.parent / name if name else any_page.path
            assert target.exists(), link
            assert not anchor or anchor in anchors(page(target)), link


def test_named_files_exist(any_page, root):
    assert not [path for path in REPOSITORY_PATH.findall(any_page.prose) if not (root / path).exists()]


def test_commands_exist_with_their_options(any_page, commands, root):
    for program, *arguments in any_page.commands:
        if program == "canon" and arguments:
            name = "app" if arguments[0].startswith("--") else arguments[0]
            used = {argument.partition("=")[0] for argument in arguments if argument.startswith("--")}
            assert used <= options_of(commands[name]) | {"--help"}
        elif program == "make":
            assert f"\n{arguments[0]}:" in (root / "Makefile").read_text("utf-8")
        elif program == "python" and arguments[0].endswith(".py") and "/" in arguments[0]:
            assert (root / arguments[0]).exists()


def test_the_readme_lists_every_page(page, root):
    linked = set(LINK.findall(page("README.md").prose))
    assert {path.relative_to(root).as_posix() for path in root.glob("docs/**/*.md")} <= linked


def test_every_notice_is_linked_from_the_readme_and_ships_as_a_licence_file(page, root):
    notices = {path.relative_to(root).as_posix() for path in root.glob("canon/**/NOTICE.md")}
    assert notices
    assert notices <= set(LINK.findall(page("README.md").prose))
    assert notices <= set(tomllib.loads(page("pyproject.toml").text)["project"]["license-files"])


def test_every_command_and_option_is_documented(page, commands):
    introduction, *parts = re.split(r"^## canon (\S+)$", page("docs/cli.md").prose, flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    assert set(sections) == set(commands)
    assert set(re.findall(r"--[a-z-]+[a-z]", introduction)) == COMMON_OPTIONS
    for name, command in commands.items():
        documented = set(re.findall(r"--[a-z-]+[a-z]", sections[name]))
        assert documented - COMMON_OPTIONS == options_of(command) - COMMON_OPTIONS, name


def test_every_public_name_loads_and_is_documented(page):
    documented = set(re.findall(r"`(\w+)[`(.]", page("docs/api.md").prose))
    assert set(canon.__all__) <= documented
    assert all(hasattr(canon, name) for name in canon.__all__)


def test_the_import_path_that_release_1_documented_still_works():
    from canon.inference.decisions import merge_rows

    assert merge_rows is canon.merge_rows
