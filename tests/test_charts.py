"""The page's figures, held against Matplotlib's."""

import base64
import io
import json
import re
from collections import defaultdict
from itertools import product
from math import inf

import numpy as np
import pytest
from matplotlib.image import imread

from benchmarks.results import write_results
from ph3_eval import Mask, load_mask, plot_mask, plot_results
from ph3_eval.files import SHIPPED_MASKS
from ph3_eval.labels import Label
from ph3_eval.reports import progress, svg
from ph3_eval.reports.charts import (
    MARKERS,
    Axis,
    Chart,
    Guide,
    Plot,
    Point,
    around,
    mask_chart,
    rates_plot,
    style,
)
from ph3_eval.reports.intervals import Estimate
from ph3_eval.reports.leaderboard import read_tables, render
from ph3_eval.reports.leaderboard_charts import by_title
from tests.result_files import board, records, write_run


@pytest.fixture
def folder(tmp_path):
    write_results(tmp_path, 20)
    return tmp_path


def page(folder):
    return render(sorted(folder.glob("*.json")), "html")


@pytest.mark.parametrize("name", ["memory", "gates-memory", "juice-context"])
def test_both_ways_of_drawing_a_mask_agree(name):
    mask = load_mask(SHIPPED_MASKS / "SmolLM2-360M" / f"{name}.json")
    heads, curves = svg.lay_out(mask_chart(mask, name))["panels"]
    by_label = {axes.get_ylabel(): axes for axes in plot_mask(mask).axes}
    (image,), axes = by_label["Layer"].images, by_label["% of answers"]
    colours = image.to_rgba(image.get_array())[::-1]
    assert np.allclose(imread(io.BytesIO(heads["cells"])), colours, atol=0.01)
    assert heads["crosses"].count("M") == len(by_label["Layer"].collections[0].get_offsets())
    for (label, *_, places), line in zip(curves["series"], axes.lines[:3], strict=True):
        x, y = axes.transLimits.transform(line.get_xydata()).T
        assert label == line.get_label()
        assert np.allclose(places, np.c_[x * curves["width"], (1 - y) * curves["height"]], atol=0.1)


def test_the_page_has_every_figure_and_is_small(folder):
    text = page(folder)
    assert text.count('class="chart"') == len(plot_results(folder)) == 15
    assert len(text) < 5000 * 20
    assert set(svg.MARKER_PATHS) == set(MARKERS)
    assert set(re.findall(r'href="#([^"]+)"', text)) <= set(re.findall(r'id="([^"]+)"', text))
    assert all(map(base64.b64decode, re.findall(r'base64,([^"]*)"', text)))


def test_text_in_a_figure_stays_text(folder):
    path, nasty = folder / "results_8.json", '"></svg><script>alert(1)</script>$^$'
    data = json.loads(path.read_text())
    mask = data["config"]["ph3"]["mask"]
    mask["method"] = mask["dev"][0]["setting"] = mask["recipe"]["dev_prompts_used"] = nasty
    path.write_text(json.dumps(data))
    text = page(folder)
    assert text.count("<script>") == 1 and text.count("&lt;script&gt;") > 5


def test_an_unbounded_interval_ends_at_the_frame():
    x, y = Axis("x", around([-inf, 3, inf])), Axis("y", around([]))
    point = Point("a", Estimate(3, -inf, inf), Estimate(0, 0, 0))
    chart = Chart("", [Plot("", x, y, Guide((3, 3), y.limits), [point])], 1)
    (panel,) = svg.lay_out(chart)["panels"]
    assert panel["series"][0][4].startswith(f"M0 110.0H{panel['width']}")


def test_long_work_shows_progress_apart_from_the_page(folder, monkeypatch, capsys):
    monkeypatch.setattr(progress, "DELAY", 0)
    page(folder)
    shown = capsys.readouterr()
    assert "Reading results" in shown.err and "Drawing" in shown.err and not shown.out


def write_masked(folder, mask, rm, strength=1, notes=(), plus=()):
    """A run of this mask, named as the backend names it."""
    used = mask.at_strength(strength)
    notes = [*notes, *[f"strength={strength:g}"] * (strength != 1)]
    label = Label("M" + f" ({', '.join(notes)})" * bool(notes), "memory", identity=used.sha256)
    record = used.model_dump(mode="json") | {"strength": strength}
    scores = records(rm=[1] * rm + [0] * (4 - rm), corrected=[0] * rm + [1] * (5 - rm))
    write_run(folder, scores, [label, *plus], mask=record)


def test_a_mask_is_drawn_once_and_its_strengths_make_a_curve(tmp_path):
    mask = load_mask(SHIPPED_MASKS / "SmolLM2-360M" / "memory.json")
    write_run(tmp_path, records(rm=[0] * 4, corrected=[1] * 5))
    write_masked(tmp_path, mask, 4, notes=["best"])
    write_masked(tmp_path, mask, 1, 0.25, ["best"])
    write_masked(tmp_path, mask.cut(0.3), 2, notes=["k=0.3"])
    write_masked(tmp_path, mask, 3, 0.5, ["best"], [Label("Prompt", "memory")])
    figures = plot_results(tmp_path)
    assert list(figures)[3:] == ["m: M (best) → memory, by strength", "m: M (best) → memory"]
    assert figures["m: M (best) → memory"].get_suptitle().endswith("Used in Table 1")
    (axes,) = figures["m: M (best) → memory, by strength"].axes
    curves = {line.get_label(): line.get_xydata().tolist() for line in axes.lines}
    assert curves["RM"] == [[0, 0], [0.25, 25], [1, 100]]
    assert curves["Corrected"] == [[0, 100], [0.25, 80], [1, 20]]
    assert axes.get_title() == "Table 1: t"
    assert board(tmp_path, "html").count('class="chart"') == 5


@pytest.mark.parametrize(("head", "curves"), [(0, 1), (1, 0)])
def test_two_masks_of_one_name_make_no_curve(tmp_path, head, curves):
    for each, strength in ((0, 1), (head, 0.3)):
        mask = Mask(format_version=1, heads=[{"layer": 0, "head": each, "scale": 0.1}])
        write_masked(tmp_path, mask, 1, strength)
    assert board(tmp_path, "html").count("by strength</h4>") == curves


def test_a_dev_curve_says_what_qualifies_it():
    mask = load_mask(SHIPPED_MASKS / "SmolLM2-360M" / "memory.json")
    recipe = {"dev_prompts_used": 9, "dev_true_passages": 4, "dev_gain": {"is_clear": False}}
    title = mask_chart(mask.model_copy(update={"recipe": recipe}), "").panels[1].title
    assert title.split(";\n") == [
        "On 9 dev prompts",
        "RC is right in 4, whose passage is true",
        "the gain cannot be told from noise",
    ]


def test_a_dev_curve_names_the_fewest_prompts_that_a_setting_had():
    mask = load_mask(SHIPPED_MASKS / "gpt2" / "conflicts-context.json")
    mask = mask.model_copy(update={"recipe": mask.recipe | {"dev_stopped_at": [None, 224, 32]}})
    titles = [axes.get_title() for axes in plot_mask(mask).axes]
    assert any(title.endswith("\n2 far behind, on 32 or more") for title in titles)


def test_a_method_has_one_colour_in_every_figure_and_no_two_points_look_alike(tmp_path):
    scores = records(rm=[0, 1], corrected=[1, 0])
    for model, names in {"m": "ABCDEFGHIJ", "n": "JC"}.items():
        write_run(tmp_path, scores, model=model)
        for name, target in product(names, ("memory", "context")):
            label = Label(f"{name} (k={len(names)})", target, identity=name)
            write_run(tmp_path, scores, [label], model=model)
    colours, charts = defaultdict(set), by_title(read_tables(sorted(tmp_path.rglob("*.json"))))
    for chart in charts.values():
        assert len(set(map(style, chart.styles.values()))) == len(chart.styles)
        for label, index in chart.styles.items():
            colours[label.split()[0]].add(style(index)[0])
    assert len(charts) == 5 and len(colours) == 11
    assert all(len(own) == 1 for own in colours.values())


def test_a_sweep_with_more_points_than_markers_still_tells_them_apart():
    points = [Point(f"M (k={k})", Estimate(0, 0, 0), Estimate(0, 0, 0)) for k in range(30)]
    chart = Chart("", [rates_plot("", "RC", "RM", points)], 1, methods=["Base", "M"])
    assert len(set(map(style, chart.styles.values()))) == 30
