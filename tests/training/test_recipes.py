import pytest

from depthlift.core.errors import RecipeError
from depthlift.training.optimiser import rate_factor
from depthlift.training.recipe import read_recipe
from tests.helpers import ROOT

BASE = f"extends = '{ROOT / 'recipes' / 'momnet-t-x8.toml'}'\n"


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/**/*.toml")), ids=lambda path: path.stem)
def test_no_recipe_trains_on_test_data(path):
    data = read_recipe(path).data
    paths = [folder.path for folder in (*data.train, *data.validation)]
    assert not any("test" in path for path in paths)


def test_a_recipe_overrides_only_what_it_names(tmp_path):
    (tmp_path / "r.toml").write_text(BASE + "network.orders = [1]", "utf-8-sig")
    network = read_recipe(tmp_path / "r.toml").network
    assert (network.orders, network.width) == ({1}, 64)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BASE + "data.bach = 2", "bach"),
        (BASE + "data.batch = 0", "batch"),
        (BASE + "data.ratios = [4]", "needs that ratio"),
        (BASE + "format = 2", "format"),
        ("extends = 'r.toml'", "extends itself"),
        ("extends = 'gone.toml'", "gone.toml"),
        ("[data", "line 1|end of document"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(RecipeError, match=cause):
        read_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize("name", ["c2pd-x8", "c2pd-x32", "momnet-x4"])
def test_the_papers_recipes_add_nothing_of_ours(name):
    recipe = read_recipe(ROOT / "recipes" / f"{name}.toml")
    assert recipe.data.plain and not recipe.optimiser.clip
    assert {rate_factor(spent, recipe.optimiser) for spent in (0, 0.5, 0.99)} == {1}
