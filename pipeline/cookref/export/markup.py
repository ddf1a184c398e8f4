"""What the page and the report share: each is one file, filled in from `templates/`."""

import base64
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup


def filled(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def jpeg_url(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


@cache
def _asset(name: str) -> Markup:
    """A style sheet or a script, which must not be read as a template."""
    return Markup(files("cookref.export").joinpath("templates", name).read_text("utf-8"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cookref.export", "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(asset=_asset, zip=zip)
    environment.filters.update(clock=clock, counted=counted, jpeg_url=jpeg_url)
    return environment
