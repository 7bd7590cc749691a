"""The leaderboard's tables for a paper."""

import re
from collections.abc import Iterator, Sequence
from math import ceil

from ph3_eval.reports.captions import legend
from ph3_eval.reports.cells import Cell, Section, sections
from ph3_eval.reports.tables import Table, by_model

_ESCAPES = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\`{}"}
    | {"[": "{[}", "*": "{*}"}  # at the start of a row, these would be read with the last one's end
    | {"Δ": r"$\Delta$", "†": r"$^\dagger$", "→": r"$\to$", "…": r"\ldots{}"}
)
_MINUS = re.compile(r"-(?=\d|inf)")
_NAMES, _MOST_COLUMNS = 2, 7  # the columns that name a row, and those beside them in one table
_MOST_FLOATS = 40  # that LaTeX can hold back at once
_START = r"""% Needs \usepackage{booktabs,graphicx}.
\providecommand{\phinterval}[2]{\begin{tabular}[t]{@{}r@{}}#1\\[-3pt]{\scriptsize(#2}\end{tabular}}"""
_TABLE = r"""\begin{{table*}}
\centering\small
\caption{{{caption}}}\label{{tab:ph3-{number}}}\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
\toprule
{header}
\midrule
{rows}
\bottomrule
\end{{tabular}}}}
\end{{table*}}"""


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _cell(cell: Cell) -> str:
    text, number = _escape(cell[0]), cell[1]
    figure, _, interval = _MINUS.sub("$-$", text).partition(" (")
    return rf"\phinterval{{{figure}}}{{{interval}}}" if interval and number is not None else text


def _parts(section: Section) -> Iterator[Section]:
    """A wide table as several, which would otherwise be shrunk until nobody could read it."""
    others = len(section.header) - _NAMES
    size = ceil(others / ceil(others / _MOST_COLUMNS))
    for start in range(_NAMES, len(section.header), size):
        header = section.header[:_NAMES] + section.header[start : start + size]
        rows = [row[:_NAMES] + row[start : start + size] for row in section.rows]
        caption = section.caption if start == _NAMES else "Further columns of the table before."
        yield Section(section.title, caption, header, rows)


def _table(number: int, model: str, section: Section) -> str:
    columns = zip(*section.rows, strict=True)
    table = _TABLE.format(
        number=number,
        caption=_escape(f"{model}: {section.title}. {section.caption}"),
        columns="".join("l" if all(n is None for _, n in cells) else "r" for cells in columns),
        header=" & ".join(map(_escape, section.header)) + r" \\",
        rows="\n".join(" & ".join(map(_cell, row)) + r" \\" for row in section.rows),
    )
    return table + "\n\\clearpage" * (number % _MOST_FLOATS == 0)


def latex(tables: Sequence[Table]) -> str:
    whole = ((model, each) for model, own in by_model(tables) for each in sections(own))
    parts = ((model, part) for model, each in whole for part in _parts(each))
    floats = (_table(number, *part) for number, part in enumerate(parts, 1))
    return "\n\n".join([_START, _escape(legend(tables)), *floats]) + "\n"
