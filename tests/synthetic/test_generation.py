import pytest
import torch

from depthlift.synthetic.filters import displace
from depthlift.synthetic.randomness import Randomness
from depthlift.synthetic.scenes import generate_scenes


def test_a_seed_decides_the_scenes():
    first, again, other = (generate_scenes(Randomness(seed, 2), 64) for seed in (1, 1, 2))
    assert all(map(torch.equal, first, again, strict=True))
    assert not torch.equal(first.depth, other.depth)


@pytest.mark.parametrize("seed", range(5))
def test_scenes_are_finite_and_ahead_of_the_camera(seed):
    photos = [torch.randint(0, 256, (3, 40, 200), dtype=torch.uint8)]
    scenes = generate_scenes(Randomness(seed, 3), 96, photos, wander=1, parallax=8 * (seed % 2))
    assert all(plane.isfinite().all() for plane in scenes)
    assert scenes.depth.min() > 0


def test_generation_stays_on_its_device():
    """Anything made on the default device would clash, as it would with a GPU's tensors."""
    with torch.device("meta"):
        rng = Randomness(0, 2, "cpu")
        scenes = generate_scenes(rng, 64, parallax=4)
        assert scenes.photo.device.type == "cpu"


def test_the_shift_leads_from_the_depth_to_the_second_view():
    errors = torch.zeros(2)
    for seed in range(4):
        scenes = generate_scenes(Randomness(seed, 2), 128, parallax=24)
        edges = scenes.depth.log().diff(dim=-1).abs() > 0.05
        for index, photo in enumerate((scenes.photo, displace(scenes.photo, scenes.shift))):
            errors[index] += photo.diff(dim=-1).abs().mean(1, keepdim=True)[edges].sum()
    contrast_as_taken, contrast_warped_back = errors
    assert contrast_warped_back > 1.3 * contrast_as_taken
