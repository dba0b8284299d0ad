import pandas as pd
import pytest

from canon.errors import CanonError, InputError
from canon.workspace.queries import seed_advice


@pytest.fixture
def seeds(project):
    project.seeds.replace(pd.DataFrame({"first": ["Ada", "Bo"], "last": ["Kell", "NA"]}))
    return project.seeds


def changed(grid, row, column, value):
    grid = grid.copy()
    grid.loc[grid.index[row], column] = value
    return grid


def cells(seeds):
    return seeds.grid().to_numpy().tolist()


def test_two_tabs_keep_each_others_cells(seeds):
    seen = seeds.grid()
    seeds.save_grid(seen, changed(seen, 0, "first", "陈"))
    seeds.save_grid(seen, changed(seen, 0, "last", "007"))
    seeds.save_grid(seen, pd.concat([seen, pd.DataFrame({"first": ["Ivo"]}, ["new"])]))
    assert cells(seeds) == [["陈", "007"], ["Bo", "NA"], ["Ivo", ""]]
    assert not seeds.is_shown_by(seen)


def test_two_tabs_on_one_cell_are_told(seeds):
    seen = seeds.grid()
    seeds.save_grid(seen, changed(seen, 0, "first", "Adah"))
    for clashing in changed(seen, 0, "first", "Aida"), seen.iloc[1:]:
        with pytest.raises(CanonError, match="Another tab changed"):
            seeds.save_grid(seen, clashing)
    seeds.rename_column("last", "surname")
    with pytest.raises(CanonError, match="renamed or removed"):
        seeds.save_grid(seen, changed(seen, 1, "last", "Voss"))
    assert cells(seeds) == [["Adah", "Kell"], ["Bo", "NA"]]


def test_a_removed_row_comes_back_with_undo(seeds, project):
    seeds.save_grid(seeds.grid(), seeds.grid().iloc[1:])
    assert cells(seeds) == [["Bo", "NA"]]
    assert project.undo().description == "Removed the seed “Ada Kell”"
    assert len(seeds.grid()) == 2


def test_columns(seeds):
    seeds.add_column(" office ")
    seeds.rename_column("first", "given")
    seeds.remove_column("last")
    assert seeds.frame().to_dict("list") == {"given": ["Ada", "Bo"], "office": ["", ""]}
    for name in "GIVEN", "", "entity":
        with pytest.raises(InputError):
            seeds.add_column(name)
    seeds.use_preset("players")
    assert seeds.columns == ["first", "last", "city", "team", "given"]


def test_added_rows_match_columns_in_any_case(seeds):
    seeds.add_rows(pd.DataFrame({"Last": ["Voss", "Kell"], "First": ["", "Ada"], "title": ["Dr.", ""]}))
    assert cells(seeds) == [["Ada", "Kell", ""], ["Bo", "NA", ""], ["", "Voss", "Dr."]]


def test_taking_a_suggestion_leaves_the_others_in_place(workspace):
    project = workspace.create_sample()
    offered = seed_advice.suggested(project.data, project.seeds.frame())
    project.seeds.add_rows(offered.iloc[[1]])
    assert seed_advice.suggested(project.data, project.seeds.frame()).equals(offered.drop(1))
    project.undo()
    assert seed_advice.suggested(project.data, project.seeds.frame()).equals(offered)


def test_role_columns_are_added_once_and_outlast_a_preset(project):
    project.seeds.add_column("Employer")
    project.seeds.add_role_columns()
    assert project.seeds.columns[-2:] == ["Employer", "role"]
    project.seeds.use_preset("chinese")
    assert project.seeds.columns == ["surname", "given name", "title", "role"]
    assert project.seeds.missing_role_columns == ["organisation"]
