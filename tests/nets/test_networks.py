import numpy as np
import pytest
import torch
from msgspec.structs import replace

from depthlift.core.architectures import C2pdSettings, ChooserSettings, LiftSettings, MomnetSettings
from depthlift.nets.build import build_network
from depthlift.nets.operators import resize, shrink_bicubic
from depthlift.runtime.engines import Inputs, OnnxEngine
from depthlift.runtime.header import Header
from depthlift.runtime.torch_engine import TorchEngine
from depthlift.runtime.torch_weights import save_network
from depthlift.training.export import export_onnx
from depthlift.training.optimiser import Optimisers
from depthlift.training.recipe import Optimiser, read_recipe
from depthlift.training.symmetry import make_symmetric
from tests.helpers import ROOT

LITE, TINY = C2pdSettings(extractor="lite"), MomnetSettings(width=64, iterations=2, blocks=2)
MODELS = {
    "lift": ChooserSettings(),
    "c2pd": C2pdSettings(),
    "momnet": MomnetSettings(),
    "momnet-t with the paper's search": TINY,
} | {
    name: read_recipe(ROOT / "recipes" / f"{name}-x8.toml").network
    for name in ("lift-bicubic", "c2pd-lite", "momnet-t")
}
ABLATIONS = [
    LiftSettings(),
    LITE,
    replace(LITE, operator="residual"),
    replace(LITE, length=5),
    *(replace(LITE, directions=choice) for choice in ("unshared", "horizontal", "vertical")),
    *(replace(TINY, orders=frozenset(orders)) for orders in ([], [0], [1], [2], [0, 2])),
    replace(TINY, aggregation=False),
    replace(TINY, detector=False),
    replace(TINY, iterations=1),
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def randomised(settings):
    """Layers that start at zero would hide those before them."""
    network = build_network(settings)
    for parameter in network.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.02)
    return network


def small_batch():
    truth = torch.ones(2, 1, 32, 32)
    truth[0, :, 11:, 13:] = truth[1, :, :19, 5:22] = 2
    depth = shrink_bicubic(truth, (4, 4))
    inputs = truth.expand(-1, 3, -1, -1) / 3, depth, torch.ones_like(depth), torch.ones(2, 1, 1, 1)
    return inputs, truth


@pytest.mark.parametrize(
    ("name", "published", "tolerance"),
    [("c2pd", 65.06e6, 1e-4), ("momnet", 28.1e6, 0.03), ("momnet-t", 0.94e6, 0.03)],
)
def test_sizes_are_the_papers(name, published, tolerance):
    with torch.device("meta"):
        count = sum(parameter.numel() for parameter in build_network(MODELS[name]).parameters())
    assert count == pytest.approx(published, rel=tolerance)


@pytest.mark.parametrize("name", MODELS)
def test_overfits_one_batch(name):
    network, (inputs, truth) = build_network(MODELS[name]), small_batch()
    optimisers = Optimisers(network, Optimiser(rate=0.003 if "c2pd" in name else 3e-4, warmup=0))
    optimisers.set_rates(0)
    errors = []
    while len(errors) < 400 and (not errors or errors[-1] > errors[0] / 10):
        error = (network(*inputs).depth - truth).square().mean()
        error.backward()
        optimisers.step()
        errors.append(error.item())
    assert errors[-1] <= errors[0] / 10


@pytest.mark.parametrize("settings", [*MODELS.values(), *ABLATIONS], ids=repr)
def test_every_parameter_has_a_finite_gradient_on_flat_input(settings):
    network, (inputs, _) = build_network(settings), small_batch()
    depth, logit, _ = network(*map(torch.ones_like, inputs))
    (depth.sum() + (0 if logit is None else logit.sum())).backward()
    assert depth.isfinite().all()
    assert all(parameter.grad.isfinite().all() for parameter in network.parameters())


@pytest.mark.parametrize("name", ["c2pd-lite", "momnet-t"])
@pytest.mark.parametrize("view", [lambda x: x.mT, lambda x: x.flip(3)], ids=["turned", "flipped"])
def test_a_symmetric_extractor_or_momnet_turns_with_its_input(name, view):
    network = randomised(MODELS[name])
    make_symmetric(network)
    photo, depth = torch.rand(1, 3, 64, 64), 1 + torch.rand(1, 1, 8, 8)

    def run(photo, depth):
        if name == "c2pd-lite":
            return network.extractors[0](photo, resize(depth, (64, 64))).features
        return network(photo, depth, torch.ones_like(depth), torch.ones(1, 1, 1, 1)).depth

    torch.testing.assert_close(
        run(view(photo), view(depth)), view(run(photo, depth)), atol=1e-4, rtol=0
    )


@pytest.mark.parametrize(
    "settings",
    [
        MODELS["lift-bicubic"],
        MODELS["c2pd-lite"],
        replace(MODELS["momnet-t"], iterations=1),
        replace(TINY, iterations=1),
    ],
    ids=["lift-bicubic", "c2pd-lite", "nearby search", "whole search"],
)
def test_a_fresh_export_matches_pytorch_at_two_sizes(settings, tmp_path):
    """The full networks add only ordinary layers and rounds, and take minutes to export."""
    network = randomised(settings)
    weights, graph = tmp_path / "model.safetensors", tmp_path / "model.onnx"
    save_network(network, Header(network=settings, min_ratio=8, max_ratio=8), weights)
    export_onnx(weights, graph)
    assert str(torch.__path__[0]).encode() not in graph.read_bytes()
    engines = OnnxEngine(graph), TorchEngine(weights, "cpu")
    random = np.random.default_rng(0)
    for height, width in ((5, 9), (12, 7)):
        inputs = Inputs(
            random.integers(0, 256, (8 * height, 8 * width, 3), np.uint8),
            random.uniform(1, 2, (height, width)),
            random.random((height, width)) > 0.1,
            np.ones((1, 1)),
        )
        np.testing.assert_allclose(*(engine(inputs).depth for engine in engines), atol=2e-4)
