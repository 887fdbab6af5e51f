"""CMA and Seq2Seq (Krantz et al. 2020), from encoded images and words to an action.

Both take T steps at once:
    rgb, depth  (B, T, cells, C)
    previous    (B, T); 0 at the start, else the last action + 1
    text, mask  (B, M, L, D), (B, M, L)
    state       (Architecture.state_rows, B, state_size); zeros at the start
    local_map   (B, T, LOCAL_MAP_FEATURES), if the architecture has one
"""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from vln_robot.core.action import Action
from vln_robot.mapping.map_features import BLOCKED_AHEAD
from vln_robot.networks.grounding import GroundedAttention, Whereabouts
from vln_robot.networks.pooling import attend_to_words, pool_wordings, pooled_size
from vln_robot.networks.text import RNNS
from vln_robot.runtime.architecture import LOCAL_MAP_FEATURES, Architecture, Trunk

BLOCKED_PENALTY = 5.0  # off the log odds of a step into something that the local map holds


class Output(NamedTuple):
    logits: Tensor  # (B, T, 4)
    progress: Tensor  # (B, T)
    word_attention: Tensor  # (B, M, T, L)
    state: Tensor
    on_route: Tensor  # (B, T), log odds; 0 from a navigator that doesn't judge it
    hidden: Tensor  # (B, T, state_size), which the heads read
    cell_attention: tuple[Tensor, ...] = ()  # (B, T, cells), for RGB and for depth
    grounded_attention: tuple[Tensor, ...] = ()  # (B, heads, M, T, L), for each of two passes


class Reasoning(NamedTuple):
    """As in `Output`."""

    hidden: Tensor
    state: Tensor
    word_attention: Tensor
    cell_attention: tuple[Tensor, ...] = ()
    grounded_attention: tuple[Tensor, ...] = ()


class Inputs(NamedTuple):
    summaries: list[Tensor]  # of colour, depth, the previous action and the local map
    rgb: Tensor
    depth: Tensor
    local_map: Tensor | None


class Memory(nn.Module):
    """A GRU or an LSTM whose state is one tensor."""

    def __init__(self, config: Architecture, inputs: int) -> None:
        super().__init__()
        self.rnn = RNNS[config.state_rnn](inputs, config.state_size, batch_first=True)

    def forward(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        if isinstance(self.rnn, nn.GRU):
            return self.rnn(inputs, state)
        outputs, after = self.rnn(inputs, (state[:1], state[1:]))
        return outputs, torch.cat(after)


class CellAttention(nn.Module):
    """Attention over a feature map whose cells carry a learned position.

    Keys and values are linear in the cells, so their layers are applied once, to the query and to
    the attended cell, instead of to every cell. A key's bias would cancel in the softmax.
    """

    def __init__(self, config: Architecture, trunk: Trunk, size: int) -> None:
        super().__init__()
        self.widths = [trunk.channels, config.position_size]
        self.positions = nn.Parameter(torch.randn(trunk.cells, config.position_size))
        self.key = nn.Linear(config.state_size // 2, sum(self.widths), bias=False)
        self.value = nn.Linear(sum(self.widths), size)

    def forward(self, query: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
        what, where = self.key(query).split(self.widths, -1)
        weights = ((cells * what[:, :, None]).sum(-1) + where @ self.positions.T).softmax(-1)
        attended = [(cells * weights[..., None]).sum(-2), weights @ self.positions]
        return self.value(torch.cat(attended, -1)), weights


class Policy(nn.Module):
    """What the two navigators share: the summaries of what is seen, and the heads."""

    def __init__(self, config: Architecture) -> None:
        super().__init__()
        self.config = config
        self.text_size = config.read_size
        self.context_size = pooled_size(self.text_size, config.pooling)
        self.summary_size = config.rgb_size + config.depth_size + config.action_size
        self.summary_size += config.map_size
        self.rgb_summary = nn.Linear(config.rgb.channels, config.rgb_size)
        self.depth_summary = nn.Linear(
            config.depth.cells * config.depth.channels, config.depth_size
        )
        self.previous = (
            nn.Embedding(len(Action) + 1, config.action_size) if config.action_size else None
        )
        self.map_summary = (
            _two_layers(LOCAL_MAP_FEATURES, 2 * config.map_size, config.map_size)
            if config.map_size
            else None
        )
        self.on_route = _two_layers(config.state_size, 64, 1) if config.judges_route else None
        self.dropout = nn.Dropout(0.0)  # training sets its rate
        self.action = nn.Linear(config.state_size, len(Action))
        self.progress = nn.Linear(config.state_size, 1)

    def forward(
        self,
        rgb: Tensor,
        depth: Tensor,
        previous: Tensor,
        text: Tensor,
        mask: Tensor,
        state: Tensor,
        local_map: Tensor | None = None,
    ) -> Output:
        if self.config.without == "vision":
            rgb, depth = 0 * rgb, 0 * depth
        if self.config.without == "language":
            text = 0 * text
        summaries = [
            self.rgb_summary(rgb.mean(2)).relu(),
            self.depth_summary(depth.flatten(2)).relu(),
        ]
        summaries = [self.dropout(summary) for summary in summaries]
        if self.previous:
            summaries.append(self.previous(previous).to(summaries[0].dtype))
        if self.map_summary:
            summaries.append(self.map_summary(local_map).relu())
        inputs = Inputs(summaries, rgb, depth, local_map)
        hidden, state, words, *attention = self.reason(inputs, text, mask, state)
        progress = self.progress(hidden).tanh()[..., 0]
        on_route = self.on_route(hidden)[..., 0] if self.on_route else 0 * progress
        logits = self.action(hidden)
        if self.map_summary and local_map is not None:
            forward = torch.arange(len(Action), device=logits.device) == Action.FORWARD.value
            logits = logits - BLOCKED_PENALTY * forward * local_map[..., BLOCKED_AHEAD, None]
        return Output(logits, progress, words, state, on_route, hidden, *attention)

    def reason(self, inputs: Inputs, text: Tensor, mask: Tensor, state: Tensor) -> Reasoning:
        raise NotImplementedError


class Cma(Policy):
    def __init__(self, config: Architecture) -> None:
        super().__init__(config)
        size, keys = config.state_size, config.state_size // 2
        self.scale = keys**-0.5
        self.seen = Memory(config, self.summary_size)
        self.state_query = nn.Linear(size, keys)
        self.text_key = nn.Linear(keys, self.text_size, bias=False)
        self.text_query = nn.Linear(self.context_size, keys)
        self.rgb_attention = CellAttention(config, config.rgb, config.rgb_size)
        self.depth_attention = CellAttention(config, config.depth, config.depth_size)
        self.compress = nn.Linear(size + self.context_size + self.summary_size, size)
        self.decide = Memory(config, size)

    def reason(self, inputs: Inputs, text: Tensor, mask: Tensor, state: Tensor) -> Reasoning:
        first, second = state.chunk(2)
        seen, first = self.seen(torch.cat(inputs.summaries, -1), first)  # equation 12
        joined, words, cells = self.attend(seen, inputs, text, mask)
        hidden, second = self.decide(self.dropout(joined.relu()), second)  # equation 13
        return Reasoning(hidden, torch.cat([first, second]), words, cells)

    def attend(
        self, seen: Tensor, inputs: Inputs, text: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor, tuple[Tensor, ...]]:
        """The second RNN's input before its ReLU, and the attention over words and over cells."""
        words = attend_to_words(self.text_key(self.state_query(seen)) * self.scale, text, mask)
        context = pool_wordings(words @ text, self.config.pooling)
        query = self.text_query(context) * self.scale
        rgb, rgb_cells = self.rgb_attention(query, inputs.rgb)
        depth, depth_cells = self.depth_attention(query, inputs.depth)
        joined = self.compress(torch.cat([seen, context, rgb, depth, *inputs.summaries[2:]], -1))
        return joined, words, (rgb_cells, depth_cells)


class GroundedCma(Cma):
    """Attends to the words twice more, with what they name: before its second RNN, and after it.

    CMA's own attention is steered by an RNN that has never seen the words. The last pass is steered
    by one that has. Both are added to CMA's sums from zero, so a trained CMA can be built upon.
    """

    def __init__(self, config: Architecture) -> None:
        super().__init__(config)
        size = config.state_size
        self.whereabouts = Whereabouts(config)
        self.early = GroundedAttention(config, self.text_size, self.whereabouts.cues)
        self.late = GroundedAttention(config, self.text_size, self.whereabouts.cues)
        self.merge = nn.Linear(self.early.size, size, bias=False)
        self.weigh = nn.Linear(size + self.late.size + config.map_size, size)
        self.revise = nn.Linear(size, size, bias=False)
        nn.init.zeros_(self.merge.weight)
        nn.init.zeros_(self.revise.weight)

    def reason(self, inputs: Inputs, text: Tensor, mask: Tensor, state: Tensor) -> Reasoning:
        rows = self.config.rnn_rows
        first, second = state[:rows].chunk(2)
        cues, memory = self.whereabouts(inputs.rgb, inputs.local_map, state[rows:])
        text, naming = text[..., : self.text_size], text[..., self.text_size :].sigmoid()
        seen, first = self.seen(torch.cat(inputs.summaries, -1), first)
        joined, words, cells = self.attend(seen, inputs, text, mask)
        found, early = self.early(seen, cues, text, naming, mask)
        hidden, second = self.decide(self.dropout((joined + self.merge(found)).relu()), second)
        found, late = self.late(hidden, cues, text, naming, mask)
        weighed = self.weigh(torch.cat([hidden, found, inputs.summaries[-1]], -1)).relu()
        state = torch.cat([first, second, memory.to(first.dtype)])
        return Reasoning(hidden + self.revise(weighed), state, words, cells, (early, late))


class Seq2Seq(Policy):
    def __init__(self, config: Architecture) -> None:
        super().__init__(config)
        self.decide = Memory(config, self.context_size + self.summary_size)

    def reason(self, inputs: Inputs, text: Tensor, mask: Tensor, state: Tensor) -> Reasoning:
        rgb, depth, *previous = inputs.summaries
        counts = mask.long().cumsum(-1)
        last = (mask & (counts == counts[..., -1:])).float()[:, :, None]  # picks the final state
        context = pool_wordings(last @ text, self.config.pooling).expand(-1, rgb.shape[1], -1)
        hidden, state = self.decide(
            torch.cat([context, depth, rgb, *previous], -1), state
        )  # equation 10
        return Reasoning(hidden, state, last)


def _two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def build_policy(config: Architecture) -> Policy:
    if config.policy == "seq2seq":
        return Seq2Seq(config)
    return GroundedCma(config) if config.grounding_heads else Cma(config)
