"""Self-contained pages. Every value put in a template stays text."""

import base64
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_JINJA = Environment(
    loader=PackageLoader("ph3_eval.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters["inline"] = lambda png: f"data:image/png;base64,{base64.b64encode(png).decode()}"


def fill(template: str, **values: Any) -> str:
    return _JINJA.get_template(template).render(values)
