"""The web page, in Chromium."""

import csv
import io
import json
import shutil

import pytest
from conftest import serving
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import zorse

MARKUP, BOLD = "<img src=x onerror=alert(1)>", "<b>travel</b>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=45_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1") or faults.append(r.url))
        yield page
        assert not faults


def name_classes(page, *names):
    for number, name in enumerate(names):
        page.get_by_label("Class name").nth(number).fill(name)


def group(page, name):
    return page.locator(".group", has=page.get_by_role("heading", name=name))


def upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_a_table_is_sorted_corrected_and_downloaded_by_keyboard(page, server):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(server)
    texts = ["I was charged twice", f"=1+1 The app crashes {MARKUP}", "Refund my payment please"]
    table = "id;text\n" + "".join(f"00{n};{text}\n" for n, text in enumerate(texts))
    page.set_input_files("#files", upload(f"{MARKUP}.csv", table.encode()))
    expect(page.locator("#loaded")).to_contain_text(f"{MARKUP}.csv: 3 rows")
    name_classes(page, "billing", "bug report", BOLD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_have_text("3 texts sorted")
    expect(group(page, "bug report")).to_contain_text(MARKUP)
    assert page.locator("main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    scores = [int(text[:-1]) for text in group(page, "billing").locator(".score").all_inner_texts()]
    assert len(scores) == 2 and scores == sorted(scores)

    page.get_by_role("button", name="Refund my").press("Enter")
    expect(page.locator("#why")).to_contain_text("billing (")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("3 texts sorted, with 1 example")
    expect(group(page, BOLD).get_by_role("button", name="Refund my")).to_be_focused()

    with page.expect_download() as results:
        page.get_by_role("button", name="Download results").press("Enter")
    rows = list(csv.DictReader(results.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["id"], row["corrected"]) for row in rows[1:]] == [
        ("001", "false"),
        ("002", "true"),
    ]
    assert rows[1]["text"].startswith("'=1+1") and rows[2]["prediction"] == BOLD
    with page.expect_download() as classifier:
        page.get_by_role("button", name="Download classifier").press("Enter")
    loaded = zorse.load(classifier.value.path())
    assert list(loaded.classes_[loaded.seen_]) == [BOLD]


def test_a_thousand_photos_are_sorted_again_without_being_sent_again(page, tiny_model):
    def photo(number):
        Image.new("RGB", (8, 8), (number % 256, number // 4, 99)).save(file := io.BytesIO(), "PNG")
        return upload(f"{number}.png", file.getvalue())

    words = ["--kind", "image", "--image-model", tiny_model("clip"), "--token", "s3cret"]
    with serving(*words) as (address, _):
        page.goto(address)
        page.get_by_label("needs its token").fill("s3cret")
        page.keyboard.press("Enter")
        page.set_input_files("#files", [*map(photo, range(999)), upload("bad.jpg", b"no")])
        name_classes(page, "cat", "dog")
        page.get_by_role("button", name="Sort").click()
        expect(page.get_by_role("status")).to_have_text("1,000 photos sorted")
        expect(group(page, "Could not be read")).to_contain_text("bad.jpg")

        sent = []
        page.on(
            "request",
            lambda r: "classify" in r.url and sent.extend(json.loads(r.post_data)["items"]),
        )
        page.locator(".card").first.click()
        page.get_by_label("The right class is").select_option("dog")
        page.get_by_role("button", name="Use as an example").click()
        expect(page.get_by_role("status")).to_have_text("1,000 photos sorted, with 1 example")
        assert sum(isinstance(item, dict) for item in sent) == 999
