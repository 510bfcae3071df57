from __future__ import annotations

import html
import json
from functools import cached_property
from typing import Any

from . import _core


class Report:
    """What a command prints. A notebook shows it as the command's page."""

    def __init__(self, core: _core.Report) -> None:
        self._report = core

    @cached_property
    def result(self) -> dict[str, Any]:
        """What the command prints with --json."""
        return dict(json.loads(self.output("json")))

    @property
    def headline(self) -> str:
        return str(self.result["headline"])

    @property
    def warnings(self) -> list[str]:
        return list(self.result["warnings"])

    @property
    def passes(self) -> bool:
        """Whether the command would exit with 0."""
        return self._report.passes()

    def output(self, kind: str) -> str:
        """The "text", "json" or "html", or another file that the command can write, such as "csv" or "metrics"."""
        return self._report.output(kind)

    def __repr__(self) -> str:
        return self.output("text")

    def _repr_html_(self) -> str:
        page = html.escape(self.output("html"))
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'
