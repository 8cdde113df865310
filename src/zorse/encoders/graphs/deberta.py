"""DeBERTa-v3's entailment pass with the work that barely matters left out.

The weights and layers are transformers' own. Position projections are computed once, not per
pair, and only over the distances that occur. In the top layers the premise stops changing: it is
still read, but only the first token and the hypothesis are updated.
"""

from typing import Any

import torch
from torch import Tensor, nn

# Of the layers, from the bottom, that update the premise too. At 2 / 3 it is a tenth faster, but
# loses the faint differences between hypotheses that are all refuted.
FULL_SHARE = 5 / 6


def supports(config: Any) -> bool:
    """Whether a model has the v3 layout that `LeanDeberta` assumes."""
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type) == {"c2p", "p2c"}
        and not getattr(config, "conv_kernel_size", 0)
        and not config.type_vocab_size
    )


class _Layer(nn.Module):
    position_keys: Tensor
    position_queries: Tensor

    def __init__(self, layer: Any, by_distance: Tensor) -> None:
        super().__init__()
        self.layer = layer
        attention = layer.attention.self
        self.heads, self.width = attention.num_attention_heads, attention.attention_head_size
        for name, project in (("keys", attention.key_proj), ("queries", attention.query_proj)):
            table = self._split(project(by_distance)[None]).detach().contiguous()
            self.register_buffer(f"position_{name}", table)

    def _split(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, -1, (self.heads, self.width)).transpose(1, 2)

    def forward(self, states: Tensor, asking: Tensor, places: Tensor, padding: Tensor) -> Tensor:
        """New states for `asking`: the rows of `states` that stand at `places`."""
        attention = self.layer.attention.self
        query = self._split(attention.query_proj(asking))
        key = self._split(attention.key_proj(states))
        value = self._split(attention.value_proj(states))

        length, centre = states.shape[1], self.position_keys.shape[2] // 2
        span = slice(centre - length, centre + length)
        distance = places[:, None, :, None] - torch.arange(length, device=states.device) + length
        distance = distance.expand(-1, self.heads, -1, -1)
        to_position = (query @ self.position_keys[:, :, span].transpose(-1, -2)).gather(3, distance)
        from_position = (self.position_queries[:, :, span] @ key.transpose(-1, -2)).gather(
            2, distance
        )

        scores = (query @ key.transpose(-1, -2) + to_position + from_position) * (
            3 * self.width
        ) ** -0.5
        mixed = ((scores + padding).softmax(-1) @ value).transpose(1, 2).flatten(2)
        attended = self.layer.attention.output(mixed, asking)
        result: Tensor = self.layer.output(self.layer.intermediate(attended), attended)
        return result


class LeanDeberta(nn.Module):
    """Tokens of (premise, hypothesis) pairs to the classifier's logits."""

    def __init__(self, model: Any, full_share: float = FULL_SHARE) -> None:
        super().__init__()
        encoder, longest = model.deberta.encoder, model.config.max_position_embeddings
        table = encoder.get_rel_embedding()
        # The model's own bucketing, for every distance from -longest to longest.
        buckets = encoder.get_rel_pos(torch.empty(longest + 1, 1))[0]
        rows = torch.cat([buckets[0].flip(0), buckets[1:, 0]]) + len(table) // 2
        by_distance = table[rows.clamp(0, len(table) - 1)]
        self.layers = nn.ModuleList(_Layer(layer, by_distance) for layer in encoder.layer)
        self.embeddings, self.pooler = model.deberta.embeddings, model.pooler
        self.classifier = model.classifier
        self.full_layers = min(round(full_share * len(self.layers)), len(self.layers) - 1)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor) -> Tensor:
        states = self.embeddings(input_ids=ids)
        padding = (1 - mask[:, None, None].to(states.dtype)) * -1e4
        places = torch.ones_like(ids).cumsum(1) - 1
        for layer in self.layers[: self.full_layers]:
            states = layer(states, states, places, padding)

        # Rows are right-padded, so the hypothesis ends each row's real tokens.
        active = segments + (places == 0)
        back = torch.arange(segments.sum(1).max() + 1, device=ids.device)  # type: ignore[call-overload]
        chosen = (mask.sum(1, keepdim=True) - back).clamp(min=0) * (back > 0)
        chosen = chosen * active.gather(1, chosen)  # spare slots repeat the first token
        rows = chosen[..., None].expand(-1, -1, states.shape[2])
        asking = states.gather(1, rows)
        for layer in self.layers[self.full_layers : -1]:
            asking = layer(states, asking, chosen, padding)
            states = states.scatter(1, rows, asking)
        first = self.layers[-1](states, asking[:, :1], chosen[:, :1], padding)
        logits: Tensor = self.classifier(self.pooler(first))
        return logits
