"""The network a run starts from: new, or someone's weights."""

from collections.abc import Sequence
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from msgspec.structs import replace
from torch import Tensor, nn

from depthlift.core.architectures import Architecture, C2pdSettings
from depthlift.core.errors import RecipeError, reading
from depthlift.nets.build import build_network
from depthlift.nets.c2pd.resnet_unet import Resnet50
from depthlift.runtime.cards import find_weights
from depthlift.runtime.header import Header
from depthlift.runtime.torch_weights import load_network, read_tensors
from depthlift.training.recipe import Recipe
from depthlift.training.sources import Source
from depthlift.training.symmetry import make_symmetric


def network_settings(recipe: Recipe) -> Architecture:
    return recipe.network or load_network(find_weights(str(recipe.start_from)))[1].network


def starting_point(recipe: Recipe, sources: Sequence[Source]) -> tuple[nn.Module, Header]:
    """The network, and the header that its weights will carry once trained on `sources`."""
    ratios = [ratio for source in sources for ratio in source.real_ratios or recipe.data.ratios]
    names = [source.name for source in sources]
    settings, steps, minutes = recipe.network, 0, 0.0
    torch.manual_seed(recipe.seed)
    if recipe.start_from is None:
        assert settings is not None
        network = _untrained(settings)
        if recipe.imagenet_encoder:
            _load_encoders(network, recipe.imagenet_encoder)
            names.insert(0, "ImageNet")
    else:
        network, parent = load_network(find_weights(recipe.start_from, max(ratios)))
        if settings is not None:
            settings = _with_widths_of(parent.network, settings)
            network = _with_layers_of(network, settings)
        settings, steps, minutes = settings or parent.network, parent.steps, parent.minutes
        names = [*parent.trained_on, *names]
    header = Header(
        network=settings,
        min_ratio=min(ratios),
        max_ratio=max(ratios),
        trained_on=tuple(dict.fromkeys(names)),
        steps=steps,
        minutes=minutes,
    )
    return network, header


def _untrained(settings: Architecture) -> nn.Module:
    network = build_network(settings)
    make_symmetric(network)
    return network


def _with_widths_of(parent: Architecture, settings: Architecture) -> Architecture:
    """A C2PD recipe that sets no widths takes those of the weights it starts from."""
    if isinstance(parent, C2pdSettings) and isinstance(settings, C2pdSettings):
        unset = settings.widths == C2pdSettings().widths
        return replace(settings, widths=parent.widths) if unset else settings
    return settings


def _with_layers_of(parent: nn.Module, settings: Architecture) -> nn.Module:
    network = _untrained(settings)
    own, given = network.state_dict(), parent.state_dict()
    shared = {name: _widened(given[name], own[name]) for name in own.keys() & given.keys()}
    if not shared or any(own[name].shape != tensor.shape for name, tensor in shared.items()):
        raise RecipeError("[network] must be of the kind and widths of the weights in start_from")
    network.load_state_dict(shared, strict=False)
    return network


def _widened(kernel: Tensor, like: Tensor) -> Tensor:
    """A layer that has gained inputs ignores them at first."""
    gained = like.shape[1] - kernel.shape[1] if kernel.ndim == like.ndim == 4 else 0
    return F.pad(kernel, [0, 0, 0, 0, 0, gained]) if gained > 0 else kernel


def _load_encoders(network: nn.Module, source: str) -> None:
    """`source` is a ResNet-50 classifier: a safetensors file, or its name on Hugging Face."""
    encoders = [module for module in network.modules() if isinstance(module, Resnet50)]
    if not encoders:
        raise RecipeError("imagenet_encoder needs C2PD with its resnet50 extractor")
    with reading(source, "the ImageNet encoder", RecipeError):
        local = source.endswith(".safetensors")
        tensors, _ = read_tensors(
            Path(source if local else hf_hub_download(source, "model.safetensors"))
        )
        for encoder in encoders:
            encoder.load_imagenet(tensors)
