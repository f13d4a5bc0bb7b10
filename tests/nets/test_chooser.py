import pytest
import torch

import depthlift
from depthlift.core.architectures import ChooserSettings
from depthlift.core.errors import ModelError
from depthlift.nets.build import build_network
from depthlift.nets.chooser.neighbours import differences, gentle_slope, rises
from depthlift.nets.operators import ring
from depthlift.runtime import hints
from depthlift.runtime.torch_weights import write_tensors
from depthlift.training.symmetry import make_symmetric


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = build_network(ChooserSettings(follows_slopes=True, sees_proportions=True))
    for choice in network.trunk.choices[1:]:
        torch.nn.init.normal_(choice.follow.weight, std=0.05)
    make_symmetric(network)
    return network.eval()


def inputs(depth):
    return torch.rand(1, 3, 64, 64), depth, (depth > 0).float(), torch.ones(1, 1, 1, 1)


@pytest.mark.parametrize("view", [lambda x: x.flip(3), lambda x: x.flip(2), lambda x: x.mT])
def test_it_turns_with_its_input(network, view):
    given = inputs(1 + torch.rand(1, 1, 64, 64))
    turned, plain = network(*map(view, given)).depth, network(*given).depth
    torch.testing.assert_close(turned, view(plain), atol=2e-3, rtol=0)


def test_it_stays_within_its_readings(network):
    depth = (2 + torch.rand(1, 1, 64, 64)) * (torch.rand(1, 1, 64, 64) < 0.01)
    found = network(*inputs(depth)).depth
    assert depth[depth > 0].min() - 1e-5 <= found.min() < found.max() <= depth.max() + 1e-5


def test_each_neighbour_on_a_plane_leads_back_to_the_pixel():
    steps, offsets = torch.arange(12.0), ring(1) + ring(3)
    plane = (0.1 * steps - 0.03 * steps[:, None])[None, None]
    moves = differences(plane, offsets)[..., 5, 6]
    assert moves.abs().min() > 0.02
    torch.testing.assert_close(rises(gentle_slope(plane), offsets)[..., 5, 6], -moves)


def test_offline_lift_large_says_what_to_do(monkeypatch):
    def unreachable(*arguments):
        raise OSError("no network")

    monkeypatch.delenv(hints.LOCAL_FILE_VARIABLE, raising=False)
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *arguments: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", unreachable)
    with pytest.raises(ModelError, match=r"download .* set DEPTHLIFT_DINOV2"):
        depthlift.load("lift-large")


def test_another_file_is_not_taken_for_dinov2(monkeypatch, tmp_path):
    write_tensors({"embeddings.cls_token": torch.zeros(1, 1, 768)}, {}, tmp_path / "base")
    monkeypatch.setenv(hints.LOCAL_FILE_VARIABLE, str(tmp_path / "base"))
    with pytest.raises(ModelError, match="not those of facebook/dinov2-small"):
        depthlift.load("lift-large")
