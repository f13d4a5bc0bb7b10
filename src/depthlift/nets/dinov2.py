"""DINOv2-small (Oquab et al., 2023), frozen: the source of the hints that `lift-large` takes."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from depthlift.core.architectures import HINT_PATCH

WIDTH, HEADS, LAYERS, TRAINED_PATCHES = 384, 6, 12, 37
READ_LAYERS = (6, 12)
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Dinov2(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embeddings = _Embeddings()
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))

    def forward(self, photo: Tensor) -> Tensor:
        """(N, 3, 14 h, 14 w) in 0..1 to two layers' features, (N, 768, h, w)."""
        mean, deviation = (
            photo.new_tensor(values).view(3, 1, 1) for values in (IMAGENET_MEAN, IMAGENET_DEVIATION)
        )
        patches = self.embeddings.projection((photo - mean) / deviation)
        tokens, features = self.embeddings(patches), []
        for number, layer in enumerate(self.layers, 1):
            tokens = layer(tokens)
            if number in READ_LAYERS:
                features.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(features, 2).mT.unflatten(2, patches.shape[-2:])


class _Embeddings(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.projection = nn.Conv2d(3, WIDTH, HINT_PATCH, HINT_PATCH)
        self.cls_token = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.position_embeddings = nn.Parameter(torch.zeros(1, 1 + TRAINED_PATCHES**2, WIDTH))

    def forward(self, patches: Tensor) -> Tensor:
        """The class token, then each patch with its position: (N, 1 + h w, WIDTH)."""
        first, grid = self.position_embeddings[:, :1], self.position_embeddings[:, 1:]
        grid = grid.mT.unflatten(2, (TRAINED_PATCHES, TRAINED_PATCHES))
        patches = patches + F.interpolate(grid, patches.shape[-2:], mode="bicubic")
        whole = (self.cls_token + first).expand(len(patches), -1, -1)
        return torch.cat([whole, patches.flatten(2).mT], 1)


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = (nn.LayerNorm(WIDTH, eps=1e-6) for _ in range(2))
        self.query, self.key, self.value, self.dense = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.layer_scale1, self.layer_scale2 = (nn.Parameter(torch.ones(WIDTH)) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm1(tokens)
        query, key, value = (
            linear(normed).unflatten(2, (HEADS, -1)).transpose(1, 2)
            for linear in (self.query, self.key, self.value)
        )
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + self.layer_scale1 * self.dense(attended)
        return tokens + self.layer_scale2 * self.fc2(F.gelu(self.fc1(self.norm2(tokens))))
