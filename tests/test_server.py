import asyncio
import base64
import io
import json
import socket
import threading
import time

import httpx
import pytest
from conftest import serving
from huggingface_hub import InferenceClient
from hypothesis import given
from hypothesis import strategies as st

import zorse
from zorse.classifier import saving
from zorse.server import limits
from zorse.server.app import create_app
from zorse.server.classifiers import Classifiers

TEXTS, CLASSES = ["I was charged twice", "The app crashes at once"], ["billing", "bug report"]
ASKED = {"items": TEXTS, "classes": CLASSES}


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as own:
        yield own


def jpeg(photo):
    photo.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def test_hugging_faces_client(server, client, photos):
    def at(task):
        return InferenceClient(f"{server}/{task}", token="hf_not_a_token")

    texts = at("zero-shot-classification")
    found = texts.zero_shot_classification(TEXTS[0], CLASSES)
    (expected,) = zorse.TextClassifier(CLASSES).classify(TEXTS[:1])
    assert {each.label: each.score for each in found} == pytest.approx(expected.scores, abs=1e-4)
    alone = texts.zero_shot_classification(TEXTS[0], ["sport", "opera"], multi_label=True)
    assert sum(each.score for each in alone) < 0.5
    images = at("zero-shot-image-classification")
    found = images.zero_shot_image_classification(jpeg(photos["flower"]), ["pagoda", "flower"])
    assert [each.label for each in found] == ["flower", "pagoda"]
    assert client.get("/health").status_code == 200
    assert "/v1/{kind}/classify" in client.get("/openapi.json").json()["paths"]


def test_own_endpoints_give_what_the_library_does(client, tmp_path):
    setup = {
        "classes": ["P1", {"name": "P2", "descriptions": ["a fault in the software"]}],
        "examples": [{"item": "Refund my payment", "label": "P1"}],
        "unknown": True,
    }
    items = [*TEXTS, "Otters sleep by the river", "It fails. " * 150]
    asked = setup | {"items": items, "keep": True}
    first = client.post("/v1/text/classify", json=asked).json()["results"]
    assert [row["status"] for row in first[:3]] == ["seen", "unseen", "unknown"]
    explained = client.post("/v1/text/classify", json=setup | {"items": TEXTS[:1], "explain": True})
    assert explained.json()["results"][0]["explanation"].startswith("P1 (")

    kept = setup | {"items": [{"encoded": row["encoded"]} for row in first]}
    again = client.post("/v1/text/classify", json=kept).json()["results"]
    assert [row["top"] for row in again] == [row["top"] for row in first]
    loaded = saving.from_bytes(client.post("/v1/text/classifier", json=setup).content, "it")
    assert [row["score"] for row in first] == pytest.approx(
        loaded.predict_proba(items).max(1), 1e-3
    )
    vectors = client.post("/v1/text/embed", json={"items": TEXTS[:1]}).json()["vectors"]
    assert vectors[0] == pytest.approx(loaded.embed(TEXTS[:1])[0], abs=1e-4)


def test_adapting_to_the_requests_own_items(client):
    def scores(**more):
        answer = client.post("/v1/text/classify", json=ASKED | {"items": [*TEXTS, 7]} | more)
        return [row["score"] for row in answer.json()["results"]]

    assert scores(adapt_to_items=True) == pytest.approx(scores(adapt=TEXTS), abs=1e-5) != scores()


def test_a_saved_classifier_is_not_changed_by_a_request(client):
    def labels(**more):
        asked = {"classifier": "tickets", "items": TEXTS} | more
        return [
            r["prediction"] for r in client.post("/v1/text/classify", json=asked).json()["results"]
        ]

    swapped = [{"item": text, "label": label} for text, label in zip(TEXTS, "BA", strict=True)]
    assert labels(examples=swapped) == ["B", "A"]
    assert labels() == ["A", "B"]


def test_a_bad_item_fails_alone_and_no_path_or_url_is_opened(client, photos, tmp_path):
    photos["flower"].save(path := tmp_path / "flower.jpg")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.jpg"
        items = [
            str(path),
            url,
            7,
            {"encoded": "AAAA"},
            "AAAA",
            base64.b64encode(path.read_bytes()).decode(),
        ]
        asked = {"items": items, "classes": ["flower", "pagoda"], "thumbnails": True}
        *bad, good = client.post("/v1/image/classify", json=asked).json()["results"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert {row["status"] for row in bad} == {"error"}
    assert good["prediction"] == "flower" and good["thumbnail"]


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"classes": []}, 400, "no classes"),
        ({"classes": ["a", "A"]}, 400, "given twice"),
        ({"classes": ["\ud800"]}, 400, "not UTF-8"),
        ({"model": "/etc"}, 422, "model: Extra inputs"),
        ({"classifier": "../tickets"}, 404, "offer lists them"),
        ({"items": ["a"] * (limits.ITEMS + 1)}, 422, "at most 1024"),
        ({"classes": list(map(str, range(limits.CLASSES + 1)))}, 422, "at most 1000"),
        ({"examples": [{"item": "a", "label": "other"}]}, 400, "not one of the classes"),
        ({"coverage": 0.9}, 400, "labelled items first"),
    ],
)
def test_bad_requests_name_their_cause(client, change, status, message):
    headers = {"Content-Type": "application/json"}
    answer = client.post("/v1/text/classify", content=json.dumps(ASKED | change), headers=headers)
    assert answer.status_code == status and message in answer.json()["error"]


words = st.text(st.characters(exclude_categories=()), max_size=5)
keys = st.sampled_from(["name", "item", "label", "encoded"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner),
    max_leaves=6,
)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("v1/text/classify", ASKED | {"examples": [], "adapt": [], "calibrate": [], "top": 1}),
        ("v1/image/explain", {"item": "", "classes": ["a"], "template": None}),
        ("v1/results", {"columns": ["a"], "rows": [["b"]], "answers": [{}]}),
        ("zero-shot-classification", {"inputs": "a", "parameters": {"candidate_labels": "a,b"}}),
    ],
)
@given(st.data())
def test_no_body_gives_a_500(client, path, body, data):
    changed = body | {data.draw(st.sampled_from(sorted(body))): data.draw(values)}
    headers = {"Content-Type": "application/json"}
    assert client.post(path, content=json.dumps(changed), headers=headers).status_code < 500


def test_another_sites_page_and_vast_bodies_are_refused(client, server):
    def status(**headers):
        return client.post("/v1/text/classify", json=ASKED, headers=headers).status_code

    assert status(Origin=server) == 200
    assert status(Origin="http://localhost:1") == status(Origin="null") == 403
    assert status(Host="rebound.example", Origin="http://rebound.example") == 403
    chunks = (b" " * (1 << 20) for _ in range((limits.BODY_BYTES >> 20) + 1))
    assert client.post("/v1/text/classify", content=chunks).status_code == 413


def test_another_address_needs_a_token(cli):
    status, _, errors = cli("serve", "--host", "0.0.0.0")
    assert status == 2 and "needs --token" in errors


def test_the_token_the_log_and_sigterm(tiny_model):
    words = ["--kind", "text", "--text-model", tiny_model("mean_tokens"), "--token", "s3cret"]
    with serving(*words) as (address, process):
        url, body = f"{address}/v1/text/classify?private", json.dumps(ASKED).encode()

        def slowly():
            yield body[:9]
            time.sleep(0.3)
            process.terminate()
            time.sleep(0.5)
            yield body[9:]

        def post(token, content):
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            return httpx.post(url, content=content, headers=headers, trust_env=False)

        assert post("hf_wrong", body).status_code == 401
        twins = {"items": ["private"], "classes": ["private " * 40 + end for end in "ab"]}
        assert post("s3cret", json.dumps(twins)).json()["twins"]
        assert len(post("s3cret", slowly()).json()["results"]) == 2
        assert (process.wait(30), process.stderr.read()) == (0, "")


def test_waiting_requests_share_a_batch_until_the_queue_is_full(tiny_model, monkeypatch):
    app = create_app(Classifiers({"text": tiny_model("mean_tokens")}, [], "cpu", False))
    texts = [f"text {number}" for number in range(limits.WAITING + 1)]
    expected = zorse.TextClassifier(CLASSES, model=tiny_model("mean_tokens")).predict_proba(texts)
    sizes, go, read = [], threading.Event(), zorse.Classifier.read

    def held(self, items):
        sizes.append(len(items))
        go.wait(60)
        return read(self, items)

    async def crowd():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as own:
            url = "http://localhost/v1/text/classify"
            posts = [asyncio.create_task(own.post(url, json=ASKED | {"items": [t]})) for t in texts]
            await asyncio.wait(posts, return_when=asyncio.FIRST_COMPLETED)
            go.set()
            return await asyncio.gather(*posts)

    monkeypatch.setattr(zorse.Classifier, "read", held)
    *answers, refused = asyncio.run(crowd())
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    scores = [answer.json()["results"][0]["score"] for answer in answers]
    assert scores == pytest.approx(expected[:-1].max(1), abs=1e-4)
    assert sum(sizes) == limits.WAITING and len(sizes) < 10
