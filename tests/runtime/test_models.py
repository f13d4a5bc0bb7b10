import numpy as np
import pytest
import torch

import depthlift
from depthlift.core.errors import ModelError
from depthlift.core.resample import resize_bicubic
from depthlift.nets.c2pd.resnet_unet import Resnet50
from depthlift.runtime.cards import MODELS, TYPICAL_RATIO, all_cards, find_weights
from depthlift.runtime.engines import Inputs, OnnxEngine
from depthlift.runtime.torch_engine import TorchEngine
from depthlift.runtime.torch_weights import load_network, write_tensors
from depthlift.training.recipe import read_recipe
from tests.helpers import ROOT, rmse

SHIPPED = [
    (card, scale)
    for card in all_cards().values()
    if card.training_data
    for scale in card.scales or [8]
]
every_shipped = pytest.mark.parametrize(
    ("card", "scale"), SHIPPED, ids=[f"{card.name}-x{scale}" for card, scale in SHIPPED]
)


def steps_of(name):
    """A recipe starts from a shipped model, or from the run of another recipe."""
    recipe = read_recipe(ROOT / "recipes" / f"{name}.toml")
    parent = recipe.start_from and recipe.start_from.removeprefix("runs/").partition("/")[0]
    return recipe.budget.steps + (steps_of(parent) if parent else 0)


def test_every_weights_file_has_a_card():
    assert {card.weights(scale) for card, scale in SHIPPED} == set(MODELS.glob("*.onnx"))


@every_shipped
def test_weights_agree_with_their_card_and_recipe(card, scale):
    path = card.weights(scale)
    network, header = load_network(path)
    if scale == TYPICAL_RATIO:
        assert sum(parameter.numel() for parameter in network.parameters()) == card.parameters
    for fact in ("frame", "tileable", "self_aligns"):
        assert getattr(header.network, fact) == getattr(card, fact)
    assert header.min_ratio <= scale <= header.max_ratio
    assert card.terms and (card.scores or card.field_scores)
    assert header.steps == steps_of(path.stem)


@every_shipped
def test_onnx_matches_pytorch_at_two_sizes(card, scale, scene):
    engines = OnnxEngine(card.weights(scale)), TorchEngine(card.weights(scale), "cpu")
    for height, width in ((5, 11), (12, 7)):
        window = slice(height * scale), slice(width * scale)
        depth = resize_bicubic(scene.truth[window], (width, height))
        inputs = Inputs(scene.photo[window], depth, depth > 0, np.ones((1, 1)))
        # A near tie may be matched either way.
        assert rmse(*(engine(inputs).depth for engine in engines)) < 1e-4


@pytest.mark.parametrize(
    "card", {card.name: card for card, _ in SHIPPED}.values(), ids=lambda card: card.name
)
def test_half_precision_agrees_to_a_thousandth_of_the_range(card, scene):
    """The GPU's arithmetic, on the CPU."""
    depth = resize_bicubic(scene.truth[:96, :128], (16, 12))
    inputs = Inputs(scene.photo[:96, :128], depth, depth > 0, np.ones((1, 1)))
    half, full = (TorchEngine(card.weights(8), "cpu", half)(inputs) for half in (True, False))
    assert 0 < rmse(half.depth, full.depth) < 0.001 * np.ptp(depth)


@every_shipped
def test_beats_bicubic_through_the_one_interface(card, scale, scene):
    depth = resize_bicubic(scene.truth, (384 // scale, 288 // scale))
    ours, baseline = (
        depthlift.upsample(scene.photo, depth, model=name) for name in (card.name, "bicubic")
    )
    # The models for real sensors are trained on the mean error, and the others on its square.
    power = 1 if card.field_scores else 2
    errors = [np.linalg.norm((r.depth - scene.truth).ravel(), power) for r in (ours, baseline)]
    assert errors[0] < 0.9 * errors[1]


@pytest.mark.parametrize(
    ("model", "frame", "status"),
    [("c2pd-lite", "photo", "off"), ("momnet-t", "depth", "off"), ("momnet-t", "photo", "aligned")],
)
def test_the_papers_networks_align_only_to_change_frames(scene, model, frame, status):
    result = depthlift.upsample(scene.photo, scene.coarse(), model=model, frame=frame)
    assert (result.frame, result.alignment.status) == (frame, status)


@pytest.mark.parametrize(("shape", "cause"), [((4, 6), "at least 8"), ((300, 400), "100,000")])
def test_momnets_limits(shape, cause):
    with pytest.raises(ModelError, match=cause):
        photo = np.zeros(np.multiply(shape, 4), np.uint8)
        depthlift.upsample(photo, np.ones(shape), model="momnet-t", frame="depth")


def test_a_name_can_pin_one_scale():
    assert find_weights("c2pd-lite", 2.67).stem == "c2pd-lite-x4"
    assert find_weights("c2pd-lite-x16", 2.67).stem == "c2pd-lite-x16"


def test_an_exported_model_runs_like_its_source(cli, refusal, lift, scene, tmp_path):
    cli("export", "lift", "-o", tmp_path / "lift.onnx", "--half")
    assert "never overwritten" in refusal(
        "export", tmp_path / "lift.onnx", "-o", tmp_path / "lift.onnx"
    )
    copy = depthlift.load(tmp_path / "lift.onnx")
    np.testing.assert_allclose(*(m(scene.photo, scene.coarse()).depth for m in (lift, copy)), 1e-5)


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [({}, "not a depthlift weights file"), ({"depthlift": '{"format": 2}'}, "newer depthlift")],
)
def test_foreign_weights_are_refused(tmp_path, metadata, cause):
    write_tensors({"weight": torch.zeros(1)}, metadata, tmp_path / "other.safetensors")
    with pytest.raises(ModelError, match=cause):
        depthlift.load(tmp_path / "other.safetensors")


def test_a_checkpoint_may_not_run_code(tmp_path):
    torch.save({"weights": tmp_path}, tmp_path / "pickled.pth")
    with pytest.raises(ModelError, match="not a plain PyTorch state dict"):
        depthlift.load(tmp_path / "pickled.pth")


def test_an_imagenet_encoder_gains_a_depth_channel():
    classifier, encoder = Resnet50(3), Resnet50(4)
    encoder.load_imagenet(classifier.state_dict() | {"fc.weight": torch.zeros(1000, 2048)})
    torch.testing.assert_close(encoder.conv1.weight[:, 3], 0.75 * classifier.conv1.weight[:, 0])
    torch.testing.assert_close(encoder.layer4.state_dict(), classifier.layer4.state_dict())
