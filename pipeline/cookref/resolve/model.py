"""The joint model: the text network, and the localizers that share its spans."""

from typing import Any

from torch import nn

from cookref.link.config import ModelConfig
from cookref.link.network import Network
from cookref.localize.region_scorers import LOCALIZERS
from cookref.text.checkpoint import Checkpoint


class JointModel(Network):
    def __init__(self, config: ModelConfig, checkpoint: Checkpoint) -> None:
        super().__init__(config, checkpoint)
        kinds = LOCALIZERS if config.region_width else {}
        self.localizers: Any = nn.ModuleDict(
            {name: kind(config.model.width, config.region_width) for name, kind in kinds.items()}
        )
