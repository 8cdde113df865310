"""`zorse serve`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from zorse import threads
from zorse.cli import options
from zorse.errors import extra


def serve(
    host: Annotated[
        str, Option(help="Any address but a loopback one needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes any free one.", min=0, max=65535)] = 8000,
    token: Annotated[
        str | None, Option(help="What clients must send as a bearer token.", envvar="ZORSE_TOKEN")
    ] = None,
    saved: Annotated[
        list[Path] | None,
        Option("--classifier", help="A saved classifier to offer, under its file's name."),
    ] = None,
    kind: Annotated[
        Literal["text", "image"] | None, Option(help="Load the models of this kind alone.")
    ] = None,
    text_model: Annotated[list[str] | None, Option(help="As zorse text's --model.")] = None,
    image_model: Annotated[str | None, Option(help="As zorse image's --model.")] = None,
    device: options.Device = None,
    exact: options.Exact = False,
    cores: options.Threads = None,
) -> None:
    """Serve a web page, an HTTP API and Hugging Face's protocol.

    zorse serve

    zorse serve --classifier birds.zorse --kind image --port 9000
    """
    with extra("serve"):
        from zorse.server import listening
        from zorse.server.app import create_app
        from zorse.server.classifiers import Classifiers

    threads.limit(cores)
    models = {"text": text_model or None, "image": image_model}
    with listening.bound(host, port, token) as socket:
        offered = {name: model for name, model in models.items() if kind in (None, name)}
        listening.run(create_app(Classifiers(offered, saved or [], device, exact), token), socket)
