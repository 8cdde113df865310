"""SigLIP's vision tower, merging like patches as it goes, so that later layers do less work.

The weights and layers are transformers' own. A token survives a merge if it draws much attention
and no token that draws more lies near it; every other token joins its nearest survivor. Attention
then counts each token once for every patch that it stands for.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

# Layer: tokens left after its attention. Merging earlier, or harder at the top, costs most.
TOKENS_AFTER = {3: 176, 4: 144, 5: 120, 6: 104, 8: 96, 11: 80}
FAR = 4.0  # more than any distance between tokens


def supports(config: Any) -> bool:
    """The schedule was measured on towers of this size alone."""
    return bool(
        config.model_type == "siglip_vision_model"
        and (config.num_hidden_layers, config.image_size / config.patch_size) == (12, 14)
    )


def merge(
    states: Tensor, likeness: Tensor, drawn: Tensor, sizes: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """`count` merged tokens and their sizes, given the attention that each token has `drawn`."""
    unit = normalize(likeness, dim=-1)
    distance = 1 - unit @ unit.transpose(-1, -2)
    places = torch.arange(int(states.shape[1]), device=states.device)
    # Flat backgrounds draw equal attention, and one of their tokens must lead: the last.
    other, own = drawn[:, None], drawn[:, :, None]
    stronger = torch.where(places > places[:, None], other >= own, other > own)
    survivors = (drawn * torch.where(stronger, distance, FAR).amin(-1)).topk(count).indices
    barred = torch.full_like(drawn, FAR).scatter(1, survivors, 0.0)
    home = (distance + barred[..., None] - torch.eye(len(places)).to(distance)).argmin(1)
    members = (home[:, None] == survivors[..., None]).to(states.dtype)

    weights = normalize(members * (drawn[:, None] + 1e-4), p=1, dim=-1)
    lengths = weights @ states.norm(dim=-1, keepdim=True)  # a plain mean would shorten them
    return normalize(weights @ states, dim=-1) * lengths, (members * sizes[:, None]).sum(-1)


class MergingTower(nn.Module):
    """Normalised pixels to the pooled vector."""

    def __init__(self, tower: Any, tokens_after: dict[int, int] = TOKENS_AFTER) -> None:
        super().__init__()
        self.tower, self.tokens_after = tower, tokens_after
        convolution = tower.embeddings.patch_embedding
        self.project = nn.Linear(convolution.weight[0].numel(), convolution.out_channels)
        self.project.weight.copy_(convolution.weight.permute(0, 2, 3, 1).flatten(1))
        self.project.bias = convolution.bias

    def _embedded(self, pixels: Tensor) -> Tensor:
        """As a linear layer, which is much faster than the convolution that it equals."""
        side = self.tower.config.patch_size
        patches = pixels.unflatten(1, (-1, side)).unflatten(3, (-1, 3 * side)).transpose(2, 3)
        states: Tensor = self.project(patches.flatten(3).flatten(1, 2))
        return states.add(self.tower.embeddings.position_embedding.weight)

    def forward(self, pixels: Tensor) -> Tensor:
        states = self._embedded(pixels.permute(0, 2, 3, 1).flatten(2))
        sizes = torch.ones_like(states[..., 0])
        bias = None
        for index, layer in enumerate(self.tower.encoder.layers):
            attention, normed = layer.self_attn, layer.layer_norm1(states)
            query, key, value = (
                project(normed).unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)
                for project in (attention.q_proj, attention.k_proj, attention.v_proj)
            )
            # With heads as a batch, OpenVINO leaves out a slow transposition.
            scores = query.flatten(0, 1) @ key.flatten(0, 1).transpose(1, 2) * attention.scale
            scores = scores.unflatten(0, (-1, attention.num_heads))
            shares = (scores if bias is None else scores + bias).softmax(-1)
            mixed = shares @ value
            states = states + attention.out_proj(mixed.transpose(1, 2).flatten(2))
            if index in self.tokens_after:
                drawn = (sizes[:, None, None] @ shares).mean((1, 2))
                likeness, count = layer.layer_norm2(states), self.tokens_after[index]
                states, sizes = merge(states, likeness, drawn, sizes, count)
                bias = sizes.log()[:, None, None]
            states = states + layer.mlp(layer.layer_norm2(states))

        head, states = self.tower.head, self.tower.post_layernorm(states)
        probe = head.probe.expand(states.shape[0], -1, -1)
        pooled = head.attention(probe, states, states, key_padding_mask=sizes.log())[0]
        vectors: Tensor = (pooled + head.mlp(head.layernorm(pooled)))[:, 0]
        return vectors
