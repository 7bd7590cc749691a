"""The leaderboard's tables for a paper."""

import re
from collections.abc import Sequence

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
_TABLE = r"""\begin{{table*}}
\centering
\caption{{{caption}}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
\toprule
{header}
\midrule
{rows}
\bottomrule
\end{{tabular}}}}
\end{{table*}}
\FloatBarrier"""


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _cell(cell: Cell) -> str:
    text, number = cell
    return _escape(text) if number is None else _MINUS.sub("$-$", _escape(text))


def _table(model: str, section: Section) -> str:
    columns = zip(*section.rows, strict=True)
    return _TABLE.format(
        caption=_escape(f"{model}: {section.title}. {section.caption}"),
        columns="".join("l" if all(n is None for _, n in cells) else "r" for cells in columns),
        header=" & ".join(map(_escape, section.header)) + r" \\",
        rows="\n".join(" & ".join(map(_cell, row)) + r" \\" for row in section.rows),
    )


def latex(tables: Sequence[Table]) -> str:
    parts = [_table(name, each) for name, own in by_model(tables) for each in sections(own)]
    needs = r"% Needs \usepackage{booktabs,graphicx,placeins}."
    return "\n\n".join([needs, *parts, _escape(legend(tables))]) + "\n"
