"""The bodies of requests and answers, as OpenAPI shows them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from zorse.classes.definition import LONGEST_WORDING
from zorse.server import limits

Kind = Literal["text", "image"]
Wording = Annotated[str, Field(max_length=LONGEST_WORDING)]
Descriptions = Annotated[list[Wording], Field(max_length=limits.DESCRIPTIONS)]
Vocabulary = Annotated[list[Wording], Field(min_length=1, max_length=limits.CLASSES)]

_KEPT = {"type": "object", "properties": {"encoded": {"type": "string"}}, "required": ["encoded"]}
# Checked one by one later, so that a bad item does not fail its neighbours.
Item = Annotated[
    Any,
    WithJsonSchema(
        {
            "description": "A text, an image in base64, or what `keep` returned for one.",
            "anyOf": [{"type": "string"}, _KEPT],
        }
    ),
]
Items = Annotated[list[Item], Field(max_length=limits.ITEMS)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Definition(Strict):
    name: Wording
    descriptions: Descriptions = []
    attributes: dict[Wording, float] = Field(default={}, max_length=limits.CLASSES)


class Labelled(Strict):
    item: Item
    label: str | list[str] | None


class Setup(Strict):
    """A classifier: its classes or a saved one's name, and what it is to learn."""

    classes: list[str | Definition] = Field(default=[], max_length=limits.CLASSES)
    classifier: str | None = Field(default=None, description="One that was named at start-up.")
    multi_label: bool = False
    unknown: bool | None = None
    template: Wording | None = None
    examples: list[Labelled] = Field(default=[], max_length=limits.ITEMS)
    adapt: Items = Field(default=[], description="Unlabelled items to adapt to.")
    calibrate: list[Labelled] = Field(default=[], max_length=limits.ITEMS)


class Classify(Setup):
    items: Items
    adapt_to_items: bool = Field(default=False, description="In place of `adapt`.")
    top: int = Field(default=5, ge=1)
    coverage: float | None = None
    explain: bool = False
    vocabulary: Vocabulary | None = None
    keep: bool = Field(
        default=False, description="Return `encoded`, to send in the item's place later."
    )
    thumbnails: bool = False


class Explain(Setup):
    item: Item
    vocabulary: Vocabulary | None = None
    heat_map: bool = False


class Embed(Strict):
    items: Items


class Ranked(BaseModel):
    label: str
    score: float


class Answer(BaseModel):
    prediction: str | list[str] | None
    score: float | None
    familiarity: float | None
    status: Literal["seen", "unseen", "unknown", "error"]
    top: list[Ranked]
    error: str | None
    set: list[str] | None = None
    explanation: str | None = None
    encoded: str | None = None
    thumbnail: str | None = Field(default=None, description="A JPEG in base64.")


class Classified(BaseModel):
    results: list[Answer]
    twins: list[list[str]] = Field(description="Pairs of classes that are hard to tell apart.")


class Clue(BaseModel):
    text: str
    weight: float


class Explained(BaseModel):
    sentence: str
    why_not: str | None
    evidence: list[Clue]
    heat_map: str | None = Field(description="A JPEG in base64.")


class Embedded(BaseModel):
    vectors: list[list[float] | None]
    errors: list[str | None]


class Offer(BaseModel):
    kinds: list[Kind]
    classifiers: dict[str, dict[str, Any]]
    limits: dict[str, int]


class Sheet(Strict):
    columns: list[str] = Field(max_length=limits.CLASSES)
    rows: list[list[Any]] = Field(max_length=limits.TABLE_ROWS)


class Opened(Sheet):
    text_column: str | None


class Results(Sheet):
    answers: list[dict[str, Any]] = Field(description="One for each row.")


class Parameters(BaseModel):
    candidate_labels: str | list[str] = Field(max_length=100_000)
    multi_label: bool | None = None
    multi_class: bool | None = None
    hypothesis_template: Wording | None = None


class HubRequest(BaseModel):
    inputs: str | Annotated[list[str], Field(max_length=limits.ITEMS)]
    parameters: Parameters


class Refusal(BaseModel):
    error: str
