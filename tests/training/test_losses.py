"""Each term of the loss, against values worked out by hand."""

import math

import pytest
import torch

from depthlift.nets.operators import Prediction
from depthlift.training.batches import Batch
from depthlift.training.losses import training_loss
from depthlift.training.muon import orthogonalised
from depthlift.training.recipe import Loss

ONES = torch.ones(1, 1, 8, 8)


def loss_of(depth, known=ONES, given=1.0, logit=None, exact=None, **weights):
    """The truth is 1, and the input is `given` everywhere."""
    batch = Batch(None, given * ONES[..., ::2, ::2], ONES[..., ::2, ::2], None, ONES, known, exact)
    return training_loss(Prediction(depth, logit), batch, Loss(**{"l1": 0} | weights)).item()


@pytest.mark.parametrize(
    ("term", "expected"),
    [("l1", 1.6), ("rmse", 1.6), ("gradient", 0.8), ("hessian", 0.2), ("flying", 1.6 / 1.63)],
)
def test_each_term_counts_known_pixels_alone(term, expected):
    parabola = (1 + 0.1 * torch.arange(8.0) ** 2).expand(1, 1, 8, 8)
    known = torch.zeros(1, 1, 8, 8)
    known[..., 4] = 1
    assert loss_of(parabola, known, **{term: 1}) == pytest.approx(expected, rel=1e-4)


def test_rmse_is_not_the_mean_error():
    depth = ONES + 0.4 * (torch.arange(8) < 2)
    assert (loss_of(depth, l1=1), loss_of(depth, rmse=1)) == pytest.approx((0.1, 0.2))


def test_a_relative_loss_is_divided_by_interpolations_error():
    assert loss_of(1.1 * ONES, given=1.5, l1=1, relative=True) == pytest.approx(0.1 / 0.503)


@pytest.mark.parametrize(("depth", "chance_given"), [(1.009, 0.8), (1.011, 0.2), (0.989, 0.2)])
def test_confidence_is_the_chance_of_an_error_under_one_per_cent(depth, chance_given):
    found = loss_of(depth * ONES, logit=math.log(4) * ONES, confidence=1)
    assert found == pytest.approx(-math.log(chance_given), rel=1e-5)


# Of a log error of 0.3, which is 3 times the wide scale and 20 times the narrow one.
PENALTY = math.log(4) + 0.03 * math.log(401)
# A flat truth has only the least relief, 0.01. The error is 30 times that.
SQUARES = 6 * (math.log(1.1) + 0.03 * math.log(1 + 1 / 2.25)) * 29.5 + 1.5 * 0.3


@pytest.mark.parametrize(
    ("given", "exact", "expected"),
    [(2, None, PENALTY), (1, None, 1.15 * PENALTY), (2, torch.ones(1), PENALTY / 4 + SQUARES)],
    ids=["alone", "exact readings", "merely shrunk"],
)
def test_the_robust_loss(given, exact, expected):
    found = loss_of(math.exp(0.3) * ONES, given=given, exact=exact, robust=1)
    assert found == pytest.approx(math.sqrt(expected + 0.02), rel=1e-5)


@pytest.mark.parametrize("shape", [(16, 144), (144, 16)])
def test_muon_evens_out_the_singular_values(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    matrix[0] *= 20
    found, _ = orthogonalised([matrix, 1e3 * matrix.T])
    assert torch.linalg.svdvals(found).tolist() == pytest.approx([0.92] * 16, abs=0.3)
    assert (found * matrix).sum() > 0.6 * torch.linalg.svdvals(matrix).sum()
