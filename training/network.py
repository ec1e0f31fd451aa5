"""The networks in PyTorch."""

from __future__ import annotations

import math

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import (
    DebertaV2Config,
    DebertaV2ForSequenceClassification,
)

from graph.language.fitted import questions
from graph.language.fitted.layout import LABELS, LEADS, NEW_HEAD_GAIN, POINTER_WIDTH, REACH, RELATIONS
from graph.language.fitted.roles import KINDS, ROLES
from graph.language.fitted.sources import LARGE, SMALL, Source, Task
from training.adapters import RANK, Adapted, Fitted, adapt


class Network(Fitted):
    """One on DeBERTa."""

    published, first_adapted_layer, rank = SMALL, 0, RANK

    def __init__(self) -> None:
        super().__init__()
        base = _base_model(self.published).requires_grad_(False)
        self.embeddings = base.deberta.embeddings.word_embeddings.weight.data
        base.deberta.embeddings.word_embeddings = None
        self.encoder = base.deberta
        adapt(self.encoder.encoder.layer[self.first_adapted_layer :], self.rank)
        self.add_heads(base)

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        raise NotImplementedError

    def encode(self, embedded: Tensor, mask: Tensor | None) -> Tensor:
        mask = torch.ones_like(embedded[:, :, 0]).long() if mask is None else mask
        normed = self.encoder.embeddings.LayerNorm(embedded) * mask.unsqueeze(-1)
        return self.encoder.encoder(normed, mask, output_hidden_states=False)[0]


class Tagger(Network):
    """For each token: its place in a statement, that statement's label and lead, and four pointers."""

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        width = base.config.hidden_size
        self.hidden = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.places = nn.Linear(width, 3)
        self.labels = nn.Linear(width, len(LABELS))
        self.leads = nn.Linear(width, len(LEADS))
        self.queries = nn.Linear(width, 4 * POINTER_WIDTH)
        self.keys = nn.Linear(width, 4 * POINTER_WIDTH)
        self.aptness = nn.Linear(width, 4)
        self.nearness = nn.Parameter(torch.zeros(4, 1, 1))

    def forward(self, embedded: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        rows = self.encode(embedded, mask)
        hidden = rows + self.hidden(rows)
        queries, keys = (
            head(hidden).reshape(rows.shape[0], -1, 4, POINTER_WIDTH).transpose(1, 2)
            for head in (self.queries, self.keys)
        )
        position = torch.arange(rows.shape[1])
        back = (position[:, None] - position[None, :]).float()
        pointers = queries @ keys.transpose(2, 3) / math.sqrt(POINTER_WIDTH)
        pointers = pointers + self.aptness(hidden).transpose(1, 2).unsqueeze(2)
        pointers = pointers - (0.5 + 4 * self.nearness) * back.clamp(min=1).log() * (position > 0)
        # A pointer looks back. The first token means "nothing".
        pointers = pointers - 1e4 * (back < 1).float()
        return self.places(hidden), self.labels(hidden), self.leads(hidden), pointers


class Judge(Network):
    """How the second of two statements stands to the first. It starts from the base's entailment head."""

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        self.pooler = Adapted(base.pooler.dense)
        self.relations = nn.Linear(base.config.hidden_size, len(RELATIONS))
        # Each relation as a mixture of contradiction, entailment and neutrality.
        mixture = torch.tensor([[0, 0, 1], [0, 1, 0], [0, 0.5, 0.5], [1, 0, 0], [0.7, 0, 0.3], [0.9, 0, 0]])
        self.relations.weight.data = mixture @ base.classifier.weight.data / 2
        self.relations.bias.data = torch.tensor([1.0, -1, -1, 0, -2, -1])

    def forward(self, embedded: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        return (self.relations(nn.functional.gelu(self.pooler(self.encode(embedded, mask)[:, 0]))),)


class RuleTagger(Network):
    """A text's kind, and for each token its role, and whether it opens a part and a clause."""

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        width = base.config.hidden_size
        self.hidden = nn.Sequential(nn.Linear(width, width), nn.GELU())
        self.kinds = nn.Linear(width, len(KINDS))
        self.roles = nn.Linear(width, len(ROLES))
        self.openings = nn.Linear(width, 3)

    def forward(self, embedded: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        rows = self.encode(embedded, mask)
        hidden = rows + self.hidden(rows)
        return self.kinds(hidden[:, 0]), self.roles(hidden), self.openings(hidden)


class RuleJudge(Network):
    """Whether an action breaks a rule, or does an act. They start as contradiction and entailment."""

    published, first_adapted_layer = LARGE, 4

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        self.pooler = Adapted(base.pooler.dense)
        self.breaks, self.does = (nn.Linear(base.config.hidden_size, 2) for _ in range(2))
        mixtures = ([[0.5, 0.5, 0], [0, 0, 1]], [[0, 0.5, 0.5], [1, 0, 0]])
        for head, mixture in zip((self.breaks, self.does), mixtures, strict=True):
            head.weight.data = torch.tensor(mixture) @ base.classifier.weight.data / 2

    def forward(self, embedded: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        pooled = nn.functional.gelu(self.pooler(self.encode(embedded, mask)[:, 0]))
        return self.breaks(pooled), self.does(pooled)


class Answerer(Network):
    """A question's kind; the ends of its step and its answers; former values; and dates that lie ahead."""

    published, first_adapted_layer, rank = LARGE, 4, 10

    def add_heads(self, base: DebertaV2ForSequenceClassification) -> None:
        width = base.config.hidden_size
        self.kinds = nn.Linear(width, len(questions.KINDS))
        self.steps, self.answers, self.former, self.ahead = (nn.Linear(width, 2) for _ in range(4))
        for head in (self.kinds, self.steps, self.answers, self.former, self.ahead):
            nn.init.zeros_(head.weight)

    def forward(self, embedded: Tensor, mask: Tensor | None = None) -> tuple[Tensor, ...]:
        rows = NEW_HEAD_GAIN * self.encode(embedded, mask)
        mask = torch.ones_like(rows[:, :, 0]) if mask is None else mask
        mean = (rows * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)
        steps, answers = (head(rows).transpose(1, 2) for head in (self.steps, self.answers))
        return self.kinds(mean), steps, answers, self.former(rows), self.ahead(rows)


NETWORKS: dict[Task, type[Fitted]] = {
    "tagger": Tagger,
    "judge": Judge,
    "rule_tagger": RuleTagger,
    "rule_judge": RuleJudge,
    "answerer": Answerer,
}


def _base_model(base: Source) -> DebertaV2ForSequenceClassification:
    config = DebertaV2Config.from_json_file(base.file("config.json"))
    weights = load_file(base.file("model.safetensors"))
    weights.pop("deberta.embeddings.position_ids", None)
    name, middle = "deberta.encoder.rel_embeddings.weight", config.position_buckets
    weights[name] = weights[name][middle - REACH : middle + REACH]
    config.update({"position_buckets": REACH, "max_relative_positions": 4 * REACH})
    config.update({"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0})
    model = DebertaV2ForSequenceClassification(config).float()
    model.load_state_dict(weights)
    return model
