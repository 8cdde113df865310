"""The built-in models. docs/models.md gives their licences and training data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Record:
    name: str
    revision: str
    licence: str
    prefix: str = ""  # what the model was trained to see before every text
    english_only: bool = False  # its WordPiece vocabulary then tells what it cannot read


SIGLIP = Record(
    "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", "Apache-2.0"
)
MINILM = Record(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "Apache-2.0",
    english_only=True,
)
E5 = Record(
    "intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52", "MIT", "query: ", True
)
MULTILINGUAL = Record(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "Apache-2.0",
)
DEBERTA_XSMALL = Record(
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
    "262ae02f29173eec1c250f90804dc7edc677dcff",
    "MIT",
)
DEBERTA = Record(
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8", "MIT"
)

RECORDS = {r.name: r for r in (SIGLIP, MINILM, E5, MULTILINGUAL, DEBERTA_XSMALL, DEBERTA)}
SHORT_NAMES = {
    "english": [MINILM.name, E5.name, DEBERTA_XSMALL.name, DEBERTA.name],
    "vectors": [MINILM.name, E5.name],
    "multilingual": [MULTILINGUAL.name],
    "siglip": [SIGLIP.name],
    "vgg16": ["timm/vgg16.tv_in1k"],
}
