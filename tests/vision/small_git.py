"""A GIT for video that is small enough to be built in a test."""

import torch
from transformers import GitConfig, GitForCausalLM

SIDE = 64
_SIZES = {
    "hidden_size": 48,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def small_git(frames, kind=GitForCausalLM):
    torch.manual_seed(0)
    vision = _SIZES | {"image_size": SIDE}
    config = GitConfig(
        vision_config=vision, vocab_size=200, num_image_with_embedding=frames, **_SIZES
    )
    return kind(config).eval()
