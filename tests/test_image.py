"""The image classifier, with the real default model."""

import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import zorse
from zorse.encoders import pictures
from zorse.scoring import vocabulary

CLASSES = ["Flower", "pagoda", "sports_car"]


@pytest.fixture
def sorter():
    return zorse.ImageClassifier(CLASSES)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_an_image_is_a_path_bytes_a_picture_or_an_array(sorter, photos, tmp_path):
    flower, path = photos["flower"], tmp_path / "花.PNG"
    flower.save(path)
    array = np.asarray(flower)
    forms = [
        path,
        str(path),
        path.read_bytes(),
        flower,
        array,
        array / 255,
        array.transpose(2, 0, 1),
    ]
    vectors = sorter.embed(forms)
    np.testing.assert_allclose(vectors, vectors[[0] * len(forms)], atol=1e-5)
    assert sorter.predict(array).tolist() == ["Flower"]
    assert sorter.predict(np.stack(list(photos.values()))).tolist() == ["pagoda", "Flower"]


def test_an_unreadable_image_does_not_stop_the_others(sorter, photos):
    items = [
        "missing.jpg",
        photos["flower"],
        b"not an image",
        saved(photos["flower"], "JPEG")[:2000],
    ]
    answers = list(sorter.classify(items))
    assert [answer.status for answer in answers] == ["error", "unseen", "error", "error"]
    assert answers[0].error == "missing.jpg: No such file or directory"
    with pytest.raises(zorse.ZorseError, match=r"missing\.jpg"):
        sorter.predict(items)


def test_files_give_the_picture_that_people_see(photos):
    pillow_heif.register_heif_opener()
    clean = photos["flower"].resize((160, 106))
    grey, turned = clean.convert("L"), Image.Exif()
    turned[0x0112] = 6
    hiding = clean.convert("RGBA")
    hiding.putalpha(0)
    twins = [
        *((saved(clean, kind), clean) for kind in ("WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF")),
        (saved(clean.rotate(90, expand=True), "JPEG", exif=turned), clean),
        (saved(clean.convert("CMYK"), "JPEG"), clean),
        (
            saved(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), "PNG"),
            grey.convert("RGB"),
        ),
        (saved(hiding, "PNG"), Image.new("RGB", clean.size, "white")),
        (zorse.Crop(clean, (10, 20, 900, 60)), clean.crop((10, 20, 160, 60))),
    ]
    for item, twin in twins:
        assert np.abs(np.asarray(pictures.read(item), int) - twin).mean() < 6


def test_a_large_jpeg_decoded_small_keeps_its_vector(sorter, photos):
    file = saved(photos["pagoda"].resize((4032, 3024)), "JPEG", quality=92)
    quick, whole = sorter.embed([file, Image.open(io.BytesIO(file))])
    assert quick @ whole > 0.99


def test_a_lone_class_is_scored_by_its_match(photos):
    pagoda, flower = zorse.ImageClassifier(["flower"]).predict_proba(photos.values())[:, 0]
    assert pagoda < 0.1 < 0.6 < flower < 1


def test_any_number_of_labels_may_apply(photos):
    labels = zorse.ImageClassifier(["flower", "dahlia", "truck"], multi_label=True).predict(
        photos.values()
    )
    assert [sorted(names) for names in labels] == [[], ["dahlia", "flower"]]


def test_plain_strangers_are_unknown_by_default(sorter, photos):
    noise = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    birds = zorse.ImageClassifier(["house sparrow", "blue jay"])
    answers = [
        *sorter.classify([Image.new("RGB", (1, 1)), noise]),
        *birds.classify([photos["pagoda"]]),
    ]
    assert [answer.status for answer in answers] == ["unknown"] * 3
    assert all(answer.label for answer in answers)
    assert birds.set_params(unknown=True).predict([photos["pagoda"]]).tolist() == [None]


def test_codes_work_from_descriptions_attributes_or_examples(photos):
    def answers(*classes):
        return [
            (a.label, a.status) for a in zorse.ImageClassifier(classes).classify(photos.values())
        ]

    described = zorse.Class("species 7", "an orange flower with many petals")
    shown = zorse.Class("X9", examples=[photos["pagoda"].crop((50, 30, 500, 400))])
    assert answers(described, shown, "truck") == [("X9", "seen"), ("species 7", "unseen")]
    tables = [
        zorse.Class(name, attributes={"petals": p, "roofs": 1 - p})
        for name, p in (("A", 0), ("B", 1))
    ]
    assert [label for label, _ in answers(*tables)] == ["A", "B"]


def test_the_shipped_vocabulary_is_the_models_own(sorter):
    for kind in ("things", "traits", "voids"):
        words, shipped = vocabulary.words(kind), vocabulary.vectors(sorter.encoder, kind)
        assert len(words) == len(shipped)
        assert (vocabulary.embedded(sorter.encoder, kind, words[::50]) * shipped[::50]).sum(
            1
        ).min() > 0.99


def test_the_heat_map_finds_the_object(sorter, photos, tmp_path):
    canvas = Image.new("RGB", (600, 600), "white")
    canvas.paste(photos["flower"].crop((160, 70, 470, 380)).resize((250, 250)), (340, 10))
    explanation = sorter.explain(canvas)
    assert explanation.prediction.label == "Flower"
    assert "petals" in [clue.text for clue in explanation.evidence]
    row, column = np.unravel_index(explanation.heat.argmax(), explanation.heat.shape)
    assert row < 3 <= column
    explanation.save(tmp_path / "heat.png")
    assert Image.open(tmp_path / "heat.png").size == canvas.size


def test_an_unknown_image_is_described(photos):
    birds = zorse.ImageClassifier(["house sparrow", "blue jay"])
    sentence = str(birds.explain(photos["flower"]))
    assert sentence.startswith("None of these") and "petals" in sentence and "blue jay" in sentence
    assert birds.explain(photos["pagoda"], ["tiled roofs", "fur"]).evidence[0].text == "tiled roofs"
    dark = birds.explain(Image.new("RGB", (64, 64), (9, 9, 9)))
    assert "like: a blank black image" in str(dark)
    assert len({clue.text.split()[-1] for clue in dark.evidence}) == 3


def test_real_birds_are_told_apart(labelled_data):
    folders = sorted((labelled_data / "images/cub_subset/images").iterdir())[:8]
    paths = [min(folder.iterdir()) for folder in folders]
    assert (
        zorse.ImageClassifier([f.name for f in folders]).score(paths, [f.name for f in folders])
        >= 0.85
    )
