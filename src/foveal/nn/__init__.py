"""Plain `torch.nn.Module`s, called in PyTorch Geometric's conventions."""

from foveal.nn.drgnn import DRGNN
from foveal.nn.grarf import GRARF
from foveal.nn.recurrent import Recurrent

__all__ = ["DRGNN", "GRARF", "Recurrent"]
