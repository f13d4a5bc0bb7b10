import pytest
import torch
from msgspec.structs import replace

from depthlift.core.architectures import LiftSettings
from depthlift.nets.build import build_network
from depthlift.nets.directions import GROUP_DIRECTIONS
from depthlift.nets.lift.diffusion import Diffusion
from depthlift.nets.lift.matching import match_locally
from depthlift.nets.lift.steepening import steepen
from depthlift.nets.operators import back_project, resize, shrink_bicubic
from depthlift.synthetic.randomness import Randomness
from depthlift.training.symmetry import keep_symmetric, make_symmetric

SYMMETRIC = LiftSettings(
    widths=(16, 16, 32), encoder_blocks=(1, 0, 1), decoder_blocks=(1, 1),
    working_ratio=4, matching_step=2, two_surfaces=True, diffusion=(2, 1), symmetric=True,
)  # fmt: skip
VIEWS = [
    lambda x, turns=turns, axes=axes: x.rot90(turns, (2, 3)).flip(axes)
    for turns in range(4)
    for axes in ([], [3])
]


def symmetric_network(shuffles):
    torch.manual_seed(0)
    network = build_network(replace(SYMMETRIC, shuffles=shuffles))
    torch.nn.init.normal_(network.unet.head.weight, std=0.05)
    torch.nn.init.normal_(network.diffusion.head.weight, std=0.05)
    make_symmetric(network)
    depth = 1 + torch.rand(1, 1, 4, 4)
    return network, (torch.rand(1, 3, 32, 32), depth, (depth > 0).float(), torch.ones(1, 1, 1, 1))


@pytest.mark.parametrize("shuffles", [True, False])
def test_a_symmetric_network_turns_with_its_input(shuffles):
    network, inputs = symmetric_network(shuffles)
    for view in VIEWS:
        torch.testing.assert_close(network(*map(view, inputs)).depth, view(network(*inputs).depth))


@pytest.mark.parametrize("shuffles", [True, False])
def test_one_crop_teaches_what_its_eight_views_would(shuffles):
    network, inputs = symmetric_network(shuffles)
    truth = 1 + torch.rand(1, 1, 32, 32)

    def gradients(views):
        network.zero_grad()
        for view in views:
            error = network(*map(view, inputs)).depth - view(truth)
            (error.square().mean() / len(views)).backward()
        return [parameter.grad.clone() for parameter in network.parameters()]

    of_all_views = gradients(VIEWS)
    keep_symmetric(network)
    torch.testing.assert_close(gradients(VIEWS[:1]), of_all_views, atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize("shift", GROUP_DIRECTIONS)
def test_each_order_matches_best_at_the_planted_shift(shift):
    shape = Randomness(0, 1).noise(96, 4)
    likeness = shape.roll((2 * int(shift.imag), 2 * int(shift.real)), (2, 3))
    matches = match_locally(likeness, shape, 2, 8).mean((0, 2, 3)).view(3, -1)
    assert matches.argmax(1).tolist() == [GROUP_DIRECTIONS.index(shift)] * 3


def test_back_projection_approaches_the_input_where_that_is_valid():
    coarse = Randomness(0, 1).noise(12, 2)
    sharp = resize(coarse, (96, 96))
    misfits = [
        (shrink_bicubic(x, (12, 12)) - coarse).abs().mean()
        for x in (sharp, back_project(sharp, coarse, torch.ones_like(coarse)))
    ]
    assert misfits[1] < misfits[0] / 2
    assert torch.equal(back_project(sharp, coarse, torch.zeros_like(coarse)), sharp)


def test_steepening_narrows_a_step_and_leaves_a_slope():
    step, slope = torch.tensor([[1, 1, 1, 1.5, 2, 2, 2], [1, 1.2, 1.4, 1.6, 1.8, 2, 2.2]])
    for row, change in (step, [0, -0.0306, 0.0306, 0]), (slope, [0, 0, 0, 0]):
        small = row.expand(1, 1, 3, 7)
        sharp = resize(small, (6, 14))
        moved = (steepen(sharp, small) - sharp)[0, 0, 2, [3, 6, 7, 10]]
        assert moved.tolist() == pytest.approx(change, abs=0.001)


def diffused(photo_row, depth_row, controls, trust=1.0):
    """One round over a picture whose rows are all alike."""
    photo, depth = torch.tensor(photo_row), torch.tensor(depth_row)
    inputs = depth.expand(1, 1, 4, -1), photo.expand(1, 3, 4, -1), torch.full((1, 1, 1, 1), trust)
    return Diffusion(16, [1])(*inputs, torch.tensor(controls).view(1, 4, 1, 1))[0, 0, 0].tolist()


SPIKE = [1.0, 1, 1, 513, 1, 1, 1]
# Three passes that each give 3/8 to either side, and keep 2/8 in the column.
SPREAD_SPIKE = [28, 55, 118, 117, 118, 55, 28]


def test_diffusion_spreads_evenly_where_the_photo_is_flat_or_not_trusted():
    assert diffused([0.5] * 7, SPIKE, [2.0, 0, 0, 0]) == pytest.approx(SPREAD_SPIKE)
    stripes = [0.0, 1, 1, 0, 1, 0, 0]
    assert diffused(stripes, SPIKE, [2.0, 0, 0, 0], trust=0.0) == pytest.approx(SPREAD_SPIKE)


def test_diffusion_gathers_a_soft_step_at_the_edge_in_the_photo():
    photo, ramp = [0.2] * 4 + [0.7] * 4, [1, 1, 1, 1.4, 1.6, 2, 2, 2]
    sharp = diffused(photo, ramp, [2.0, 4, 0, 0])
    assert sharp[4] - sharp[3] > 0.6
    farther = diffused(photo, [*ramp[:4], 9, 9, 9, 9], [2.0, 4, 0, 0])
    assert farther[:4] == pytest.approx(sharp[:4], abs=0.001)


def test_diffusion_can_be_steered_by_the_depth_alone():
    flat, step = [0.5] * 7, [1.0, 1, 1, 2, 2, 2, 2]
    assert diffused(flat, step, [2.0, 0, 9, 0]) == pytest.approx(step)
    assert diffused(flat, step, [2.0, 0, 0, 9])[:5] == pytest.approx([1, 1, 1, 1, 49 / 32])


def test_an_untrained_diffusion_changes_nothing():
    diffusion, depth = Diffusion(16, [2, 1]), 1 + torch.rand(1, 1, 9, 11)
    controls = diffusion.controls(torch.rand(1, 16, 5, 6), (9, 11))
    assert torch.equal(diffusion(depth, torch.rand(1, 3, 9, 11), depth, controls), depth)


def test_settings_that_cannot_be_built_are_refused():
    with pytest.raises(ValueError, match="divide by 16"):
        LiftSettings(widths=(24, 48, 64, 96), symmetric=True)
    with pytest.raises(ValueError, match="matching needs"):
        LiftSettings((16, 16), (1, 1), (1,), matching_step=2)
