"""The HTTP server beside the library. The clients run on the same cores."""

import base64
import http.client
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from data import main, report
from speed import rate, timed

from zorse.threads import chunks

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from conftest import serving

CLIENTS = 16


def poster(address):
    """A function that posts JSON, over one kept connection for each thread."""
    own = threading.local()

    def post(path, body):
        if not hasattr(own, "connection"):
            own.connection = http.client.HTTPConnection(address.removeprefix("http://"))
        try:
            own.connection.request(
                "POST", path, json.dumps(body), {"Content-Type": "application/json"}
            )
            answer = own.connection.getresponse()
        except ConnectionError:  # the server closes idle connections
            del own.connection
            return post(path, body)
        content = answer.read()
        assert answer.status == 200, content
        return content

    return post


def sendable(kind, item):
    return item if kind == "text" else base64.b64encode(Path(item).read_bytes()).decode()


def load(request):
    """items a second with 16 clients, and a lone request's milliseconds, beside the library"""
    for data in request.sets():
        items = data.unlabelled[: 700 if data.kind == "text" else 400]
        with serving("--kind", data.kind) as (address, _):
            _load(data, items, poster(address))


def _load(data, items, post):
    classifier, waits = data.classifier(), []

    def one(item):
        body = {"items": [sendable(data.kind, item)], "classes": data.classes}
        return timed(post, f"/v1/{data.kind}/classify", body)[0]

    def crowd(some):
        with ThreadPoolExecutor(CLIENTS) as pool:
            waits[:] = pool.map(one, some)

    library, served = rate(classifier.predict, items), rate(crowd, items)
    p50, p99 = 1000 * np.quantile(waits, [0.5, 0.99])
    alike = rate(lambda some: list(map(classifier.predict, chunks(some, CLIENTS))), items)
    report(data.name, library=library, served=served, share=served / library, p50=p50, p99=p99)
    report(f"  {CLIENTS} at a time", library=alike, share=served / alike)
    alone = 1000 * np.array(
        [(timed(classifier.predict, [i])[0], one(i)) for i in items[: len(items) // 5]]
    )
    p50, p99 = np.quantile(alone[:, 1], [0.5, 0.99])
    report("  alone", p50=p50, p99=p99, over_library=np.median(np.diff(alone)))


def memory(request):
    """the server's megabytes over 10,000 requests, each with labels of its own"""
    with serving("--kind", "text", "--text-model", "sentence-transformers/all-MiniLM-L6-v2") as (
        address,
        process,
    ):
        post, sizes = poster(address), []

        def one(number):
            parameters = {
                "candidate_labels": [f"a{number}", f"b{number}"],
                "hypothesis_template": "{}",
            }
            post(
                "/zero-shot-classification", {"inputs": f"text {number}", "parameters": parameters}
            )

        with ThreadPoolExecutor(4) as pool:
            for start in range(0, 10_000, 2000):
                list(pool.map(one, range(start, start + 2000)))
                sizes.append(psutil.Process(process.pid).memory_info().rss >> 20)
    report("every 2,000", megabytes=sizes)


if __name__ == "__main__":
    main(__doc__, load, memory)
