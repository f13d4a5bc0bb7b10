import pytest
import torch

from depthlift.nets.c2pd.capo import Capo, ResidualStandIn
from depthlift.nets.c2pd.pcgd import Pcgd
from depthlift.nets.derivatives import gradient_norm, hessian, hessian_norm
from depthlift.nets.momnet.detector import eigenvalues, structure
from depthlift.nets.momnet.matching import retrieve, select
from depthlift.nets.momnet.nearby import NearbyRetrieval
from depthlift.nets.operators import fill_holes, resize, resize_nearest
from tests.nets import literal

WINDOWS = [(3, 3), (1, 4), (1, 3), (1, 5), (1, 6), (4, 1)]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def planes(channels=1, height=9, width=13):
    return torch.randn(2, channels, height, width, requires_grad=True)


def assert_same_with_gradients(fast, plain, sources):
    torch.testing.assert_close(fast, plain, atol=1e-4, rtol=1e-4)
    probe = torch.randn_like(plain)
    gradients = (torch.autograd.grad(result, sources, probe) for result in (fast, plain))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize("window", WINDOWS)
def test_capo_follows_the_equations(window, monkeypatch):
    monkeypatch.setattr("depthlift.nets.c2pd.capo.BAND_ACTIVATIONS", 2000)
    capo, target, guide = Capo(window, 32), planes(), planes()
    plain = literal.capo(capo, target, guide)
    assert_same_with_gradients(capo(target, guide), plain, [target, guide, *capo.parameters()])


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("with_unit", [False, True])
def test_capo_moves_depth_but_conserves_its_volume(window, with_unit):
    target = planes()
    moved = Capo(window, 32)(target, planes(), planes().exp() if with_unit else None)
    assert (moved - target).abs().max() > 1e-3
    torch.testing.assert_close(moved.sum((2, 3)), target.sum((2, 3)), atol=1e-4, rtol=0)


def test_pcgd_follows_the_equations():
    pcgd, depth, features = Pcgd(Capo((1, 4), 32)), planes(), planes(5)
    plain = literal.pcgd(pcgd, depth, features)
    assert_same_with_gradients(pcgd(depth, features), plain, [depth, features, *pcgd.parameters()])


def test_pcgd_without_variation_is_the_identity():
    capo, depth = Capo((1, 4), 32), planes()
    for parameter in capo.write.parameters():
        torch.nn.init.zeros_(parameter)
    torch.testing.assert_close(Pcgd(capo)(depth, planes(5)), depth)


@pytest.mark.parametrize(("window", "hidden"), [((3, 3), 64), ((1, 4), 32)])
def test_the_residual_stand_in_is_as_large_as_capo(window, hidden):
    capo, block = (
        sum(p.numel() for p in operator(window, hidden).parameters())
        for operator in (Capo, ResidualStandIn)
    )
    assert block == pytest.approx(capo, rel=0.02)


@pytest.mark.parametrize("k", [1, 3, 8])
def test_matching_follows_the_equations(k):
    depth, photo = planes(6), planes(6)
    fast, plain = select(photo, retrieve(depth, photo, k)), literal.match(depth, photo, k)
    if k == 1:
        torch.testing.assert_close(fast, plain)
    else:
        assert_same_with_gradients(fast, plain, [depth, photo])


@pytest.mark.parametrize("reach", [1, 3])
def test_the_nearby_search_is_the_whole_one_with_far_matches_ruled_out(reach):
    search, depth, photo = NearbyRetrieval(reach), planes(6), planes(6)
    places = torch.cartesian_prod(torch.arange(9.0), torch.arange(13.0))
    apart = places[:, None] - places

    def rescore(cosine):
        score = search.log_gain.exp() * cosine - search.log_pull.exp() * apart.norm(dim=-1)
        return score.masked_fill(apart.abs().amax(-1) > reach, -torch.inf)

    fast, plain = select(photo, search(depth, photo, 3)), literal.match(depth, photo, 3, rescore)
    assert_same_with_gradients(fast, plain, [depth, photo, *search.parameters()])


@pytest.mark.parametrize("order_map", [torch.positive, gradient_norm, hessian_norm])
def test_matching_finds_a_planted_shift(order_map):
    depth = planes(16, 20, 24)
    photo = depth.roll((3, -5), (2, 3))
    matches = retrieve(order_map(depth), order_map(photo), 1)
    rows, columns = torch.meshgrid(torch.arange(20), torch.arange(24), indexing="ij")
    inner = (..., slice(3, 14), slice(8, 21))
    assert (matches.position[..., 0] == (rows + 3) * 24 + columns - 5)[inner].all()
    torch.testing.assert_close(select(photo, matches)[inner], depth[inner])


def test_derivatives_of_a_quadratic():
    y, x = torch.meshgrid(torch.arange(7.0), torch.arange(7.0), indexing="ij")
    surface = (x * x + 3 * x * y - 2 * y * y)[None, None]
    assert gradient_norm(surface)[0, 0, 2, 3] == pytest.approx((12**2 + 1**2) ** 0.5)
    assert hessian_norm(surface)[0, 0, 2, 3] == pytest.approx((2**2 + 4**2 + 2 * 3**2) ** 0.5)


def test_eigenvalues_match_a_solver():
    x = planes()
    xx, yy, xy = hessian(x)
    solved = torch.linalg.eigvalsh(torch.stack([xx, xy, xy, yy], -1).unflatten(-1, (2, 2)))
    by_size = solved.gather(-1, solved.abs().argsort(descending=True))
    assert_same_with_gradients(torch.stack(eigenvalues(x), -1), by_size, [x])


def test_the_structure_descriptor_keeps_ridges_and_drops_spots_and_flats():
    y, x = torch.meshgrid(torch.arange(-4.0, 5), torch.arange(-4.0, 5), indexing="ij")
    one = torch.ones(1)
    ridge, spot, flat = (
        structure(surface[None, None], one, one)[0, 0, 4, 4]
        for surface in (-2 * x * x - 0.01 * y * y, -2 * x * x - 2 * y * y, 0 * x)
    )
    assert ridge > 0.85
    assert max(spot, flat) < 0.01


def test_holes_are_filled_from_readings_alone():
    depth, valid = torch.rand(2, 1, 70, 90) + 1, (torch.rand(2, 1, 70, 90) > 0.5).float()
    valid[..., 80:] = valid[..., :68, :] = 0
    filled = fill_holes(torch.where(valid > 0, depth, torch.nan), valid)
    assert torch.equal(filled[valid > 0], depth[valid > 0])
    assert 1 <= filled.min() <= filled.max() <= 2


def test_resize_nearest_is_pytorchs():
    x = planes()
    assert torch.equal(resize_nearest(x, (31, 47)), resize(x, (31, 47), "nearest-exact"))
