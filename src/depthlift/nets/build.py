"""From a network's settings to the network."""

import torch
from torch import nn

from depthlift.core.architectures import (
    Architecture,
    C2pdSettings,
    ChooserSettings,
    LiftSettings,
    MomnetSettings,
)
from depthlift.nets.c2pd.network import C2pd
from depthlift.nets.chooser.network import Chooser
from depthlift.nets.lift.network import Lift
from depthlift.nets.momnet.network import Momnet


def build_network(settings: Architecture) -> nn.Module:
    """Every network maps (photo, depth, valid, trust) to a `Prediction` at the photo's size."""
    network: nn.Module
    match settings:
        case ChooserSettings():
            network = Chooser(settings)
        case LiftSettings():
            network = Lift(settings)
        case C2pdSettings():
            network = C2pd(settings)
        case MomnetSettings():
            network = Momnet(settings)
    return network.to(memory_format=torch.channels_last)
