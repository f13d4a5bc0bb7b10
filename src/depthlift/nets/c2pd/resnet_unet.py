"""A U-Net on ResNet-50, with the parameter names that segmentation-models-pytorch uses."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

STAGES = ((64, 3), (128, 4), (256, 6), (512, 3))
SKIP_WIDTHS = (1024, 512, 256, 64, 0)
DECODER_WIDTHS = (256, 128, 64, 32, 16)


def _conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    nn.init.kaiming_normal_(conv.weight, mode="fan_out")
    return conv


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(inputs, width, 1), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = _conv(width, width, 3, stride), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = _conv(width, 4 * width, 1), nn.BatchNorm2d(4 * width)
        self.downsample: nn.Module = nn.Identity()
        if inputs != 4 * width:
            self.downsample = nn.Sequential(
                _conv(inputs, 4 * width, 1, stride), nn.BatchNorm2d(4 * width)
            )

    def forward(self, x: Tensor) -> Tensor:
        inner = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()
        return (self.bn3(self.conv3(inner)) + self.downsample(x)).relu()


class Resnet50(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(inputs, 64, 7, 2), nn.BatchNorm2d(64)
        inputs = 64
        for number, (width, count) in enumerate(STAGES, 1):
            first = Bottleneck(inputs, width, stride=1 if number == 1 else 2)
            inputs = 4 * width
            rest = (Bottleneck(inputs, width, 1) for _ in range(count - 1))
            self.add_module(f"layer{number}", nn.Sequential(first, *rest))

    def forward(self, x: Tensor) -> list[Tensor]:
        """Features at 1/2, 1/4, ... 1/32."""
        levels = [self.bn1(self.conv1(x)).relu()]
        x = F.max_pool2d(levels[0], 3, 2, 1)
        for number in range(1, len(STAGES) + 1):
            x = self.get_submodule(f"layer{number}")(x)
            levels.append(x)
        return levels

    def load_imagenet(self, tensors: dict[str, Tensor]) -> None:
        """Takes a classifier in torchvision's or timm's layout, repeating its colour filters."""
        tensors = {name: tensor for name, tensor in tensors.items() if not name.startswith("fc.")}
        inputs = self.conv1.in_channels
        colours = [channel % 3 for channel in range(inputs)]
        tensors["conv1.weight"] = tensors["conv1.weight"][:, colours] * (3 / inputs)
        self.load_state_dict(tensors)


class DecoderBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.conv1 = nn.Sequential(_conv(inputs, outputs, 3), nn.BatchNorm2d(outputs), nn.ReLU())
        self.conv2 = nn.Sequential(_conv(outputs, outputs, 3), nn.BatchNorm2d(outputs), nn.ReLU())

    def forward(self, x: Tensor, *skip: Tensor) -> Tensor:
        return self.conv2(self.conv1(torch.cat([F.interpolate(x, scale_factor=2), *skip], 1)))


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = zip((2048, *DECODER_WIDTHS), SKIP_WIDTHS, DECODER_WIDTHS, strict=False)
        self.blocks = nn.ModuleList(DecoderBlock(below + skip, out) for below, skip, out in widths)

    def forward(self, levels: list[Tensor]) -> Tensor:
        x, *skips = reversed(levels)
        for index, block in enumerate(self.blocks):
            x = block(x, *skips[index : index + 1])
        return x


class ResnetUNet(nn.Module):
    """(N, inputs, H, W) to (N, outputs, H, W), for H and W that divide by 32."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.encoder = Resnet50(inputs)
        self.decoder = Decoder()
        self.segmentation_head = nn.Sequential(nn.Conv2d(DECODER_WIDTHS[-1], outputs, 3, padding=1))

    def forward(self, x: Tensor) -> Tensor:
        return self.segmentation_head(self.decoder(self.encoder(x)))
