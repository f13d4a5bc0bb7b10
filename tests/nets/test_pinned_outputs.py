"""The papers' full networks on seeded weights: any change to their arithmetic shows here."""

import zlib

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import depthlift
from depthlift.core.architectures import C2pdSettings, MomnetSettings
from depthlift.nets.build import build_network
from depthlift.runtime.torch_weights import load_network


def seeded(name, shape):
    """The same on any version of PyTorch, and large enough for every layer to matter."""
    values = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(shape, np.float32)
    if name.endswith("num_batches_tracked"):
        return torch.tensor(0)
    if len(shape) > 1:
        return torch.tensor(values / np.sqrt(np.prod(shape[1:]), dtype=np.float32))
    return torch.tensor(0.1 * values + name.endswith(("weight", "running_var")))


def batch_norm(name, width):
    parts = ("weight", "bias", "running_mean", "running_var")
    return {f"{name}.{part}": (width,) for part in parts} | {f"{name}.num_batches_tracked": ()}


def unet_shapes():
    """Of segmentation-models-pytorch's U-Net on a ResNet-50, with 4 channels in and 32 out."""
    shapes, inputs = {"encoder.conv1.weight": (64, 4, 7, 7)} | batch_norm("encoder.bn1", 64), 64
    for layer, (blocks, width) in enumerate(((3, 64), (4, 128), (6, 256), (3, 512)), 1):
        for block in range(blocks):
            name = f"encoder.layer{layer}.{block}"
            kernels = (width, inputs, 1, 1), (width, width, 3, 3), (4 * width, width, 1, 1)
            for number, kernel in enumerate(kernels, 1):
                shapes[f"{name}.conv{number}.weight"] = kernel
                shapes |= batch_norm(f"{name}.bn{number}", kernel[0])
            if block == 0:
                shapes[f"{name}.downsample.0.weight"] = 4 * width, inputs, 1, 1
                shapes |= batch_norm(f"{name}.downsample.1", 4 * width)
            inputs = 4 * width
    for block, (inputs, width) in enumerate(
        ((3072, 256), (768, 128), (384, 64), (128, 32), (32, 16))
    ):
        for number, fed in enumerate((inputs, width), 1):
            shapes[f"decoder.blocks.{block}.conv{number}.0.weight"] = width, fed, 3, 3
            shapes |= batch_norm(f"decoder.blocks.{block}.conv{number}.1", width)
    return shapes | {
        "segmentation_head.0.weight": (32, 16, 3, 3),
        "segmentation_head.0.bias": (32,),
    }


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """A checkpoint with the names and shapes of the C2PD authors', which owes nothing to ours."""
    shapes = {f"Extractor{n}.1.{name}": s for n in (1, 2) for name, s in unet_shapes().items()}
    for name, (inputs, hidden, outputs) in ("modeling", (18, 64, 27)), ("deform.CAPO", (8, 32, 12)):
        shapes |= {f"{name}.mlp.fc1.weight": (hidden, inputs), f"{name}.mlp.fc1.bias": (hidden,)}
        shapes |= {f"{name}.mlp.fc2.weight": (outputs, hidden), f"{name}.mlp.fc2.bias": (outputs,)}
    path = tmp_path_factory.mktemp("release") / "C2PD_8.pth"
    torch.save({name: seeded(name, shape) for name, shape in shapes.items()}, path)
    return path


@torch.no_grad()
def beyond_bicubic(network):
    """What the network adds at six pixels."""
    numbers = np.random.default_rng(0)
    photo, depth = (
        torch.tensor(numbers.random(s, np.float32)) for s in ((1, 3, 32, 48), (1, 1, 4, 6))
    )
    depth = depth + 1
    found = network.eval()(photo, depth, torch.ones_like(depth), torch.ones(1, 1, 1, 1)).depth
    return (
        (found - F.interpolate(depth, (32, 48), mode="bicubic"))[0, 0, 5::16, 7::16]
        .ravel()
        .tolist()
    )


def test_c2pd_from_a_checkpoint_in_its_authors_layout(release):
    network, header = load_network(release)
    assert (header.network, header.min_ratio) == (C2pdSettings(), 8)
    assert beyond_bicubic(network) == pytest.approx(
        [-0.010653, -0.013976, 0.001197, -0.008064, -0.009746, -0.007475], abs=5e-6
    )


def test_c2pds_mlp_reads_a_windows_depth_and_then_its_guide(release):
    theirs, capo = torch.load(release), load_network(release)[0].isovolumetric
    depth, guide = torch.arange(18.0).view(2, 1, 1, 3, 3)
    expected = (
        theirs["modeling.mlp.fc1.weight"] @ torch.arange(18.0) + theirs["modeling.mlp.fc1.bias"]
    )
    torch.testing.assert_close(capo.read(torch.cat([depth, guide], 1)).ravel(), expected)


def test_c2pd_is_given_fine_depth_at_its_own_scale(scene):
    """As for its table 4: detail that x16 could not hold makes no difference."""
    lift, depth = depthlift.load("c2pd-lite-x16"), scene.coarse(2)
    rippled = depth + 0.2 * (np.indices(depth.shape).sum(0) % 2 - 0.5)
    plain, other = (lift(scene.photo, given).depth for given in (depth, rippled))
    assert np.median(np.abs(plain - other)) < 0.001


def test_momnet():
    network = build_network(MomnetSettings())
    network.load_state_dict({k: seeded(k, t.shape) for k, t in network.state_dict().items()})
    assert beyond_bicubic(network) == pytest.approx(
        [-0.9576, -1.1544, 1.2005, 0.4022, -2.8172, 0.8913], rel=2e-3
    )
