import pytest
import torch

from depthlift.core.errors import RecipeError
from depthlift.nets.operators import Prediction
from depthlift.training.batches import Batch
from depthlift.training.losses import training_loss
from depthlift.training.recipe import Loss, read_recipe
from tests.helpers import ROOT

BASE = f"extends = '{ROOT / 'recipes' / 'momnet-t-x8.toml'}'\n"


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/**/*.toml")), ids=lambda path: path.stem)
def test_no_recipe_trains_on_test_data(path):
    data = read_recipe(path).data
    paths = [folder.path for folder in (*data.train, *data.validation)]
    assert paths and not any("test" in path for path in paths)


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


def loss_of(depth, known, **weights):
    truth = torch.ones_like(depth)
    batch = Batch(None, truth[..., ::2, ::2], truth[..., ::2, ::2], None, truth, known)
    return training_loss(Prediction(depth), batch, Loss(**{"l1": 0} | weights)).item()


@pytest.mark.parametrize(
    ("term", "expected"),
    [("l1", 1.6), ("rmse", 1.6), ("gradient", 0.8), ("hessian", 0.2), ("flying", 1.6 / 1.63)],
)
def test_each_term_counts_known_pixels_alone(term, expected):
    parabola = (1 + 0.1 * torch.arange(8.0) ** 2).expand(1, 1, 8, 8)
    known = torch.zeros(1, 1, 8, 8)
    known[..., 4] = 1
    assert loss_of(parabola, known, **{term: 1}) == pytest.approx(expected, rel=1e-4)
