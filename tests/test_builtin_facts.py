"""The committed facts keep the rules in tasks/facts/README.md, and the script rebuilds them."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import groupby
from pathlib import Path

import pytest
import yaml

from ph3_eval.conflicts.text import overlap, words

ROOT = Path(__file__).parents[1]
FACTS = ROOT / "tasks" / "facts"
SIZES = {
    "capitals": (190, 210),
    "continents": (190, 210),
    "languages": (300, 340),
    "countries": (420, 460),
}
every_file = pytest.mark.parametrize("stem", SIZES)


@cache
def rows(stem: str) -> dict[str, list[dict[str, str]]]:
    with (FACTS / f"{stem}.csv").open(encoding="utf-8", newline="") as file:
        runs = [(s, list(run)) for s, run in groupby(csv.DictReader(file), lambda r: r["subject"])]
    assert len(runs) == len(dict(runs)), "a subject's rows must be consecutive"
    return dict(runs)


def answers(stem: str, subject: str) -> list[list[str]]:
    return [row["answer"].split("|") for row in rows(stem)[subject]]


def counterfactuals(stem: str, subject: str) -> list[str]:
    return rows(stem)[subject][0]["counterfactual"].split("|")


def others(stem: str) -> list[str]:
    return (FACTS / f"{stem}.others.txt").read_text("utf-8").splitlines()


@cache
def documents() -> dict[str, list[str]]:
    return dict(yaml.safe_load((FACTS / "capital_documents.yaml").read_text("utf-8")))


@every_file
def test_size(stem: str) -> None:
    least, most = SIZES[stem]
    assert least <= len(rows(stem)) <= most


@every_file
def test_three_false_answers_on_the_first_row(stem: str) -> None:
    pool = {answers(stem, subject)[0][0] for subject in rows(stem)}
    for subject, (_, *further) in rows(stem).items():
        false = counterfactuals(stem, subject)
        taken = [subject, *(name for names in answers(stem, subject) for name in names)]
        assert len(false) == len(set(false) & pool) == 3, subject
        assert not any(overlap(name, other) for name in false for other in taken), subject
        assert not any(row["counterfactual"] for row in further), subject


@every_file
def test_a_name_has_one_meaning(stem: str) -> None:
    lists = {tuple(names) for subject in rows(stem) for names in answers(stem, subject)}
    names = [name for aliases in lists for name in aliases] + others(stem)
    assert all(name and name == name.strip() for name in names)
    assert [name for name, count in Counter(map(words, names)).items() if count > 1] == []


@every_file
def test_no_subject_gives_its_answer_away(stem: str) -> None:
    for subject in rows(stem):
        for name in (name for names in answers(stem, subject) for name in names):
            short, long = sorted((" ".join(words(text)) for text in (subject, name)), key=len)
            assert not (overlap(subject, name) if name.isupper() else short in long), subject


def test_a_subject_is_spelled_alike_in_every_file() -> None:
    subjects = {subject for stem in SIZES for subject in rows(stem)}
    assert len({words(subject.removeprefix("the ")) for subject in subjects}) == len(subjects)
    assert {"the United States", "the Netherlands"} <= subjects


@pytest.mark.parametrize(
    ("stem", "subject", "expected"),
    [
        ("capitals", "South Africa", ["Pretoria", "Cape Town", "Bloemfontein"]),
        ("capitals", "Bolivia", ["Sucre", "La Paz"]),
        ("capitals", "Kazakhstan", ["Astana"]),
        ("capitals", "Guyana", ["Georgetown"]),
        ("continents", "Turkey", ["Asia", "Europe"]),
        ("continents", "Russia", ["Europe", "Asia"]),
        ("continents", "Costa Rica", ["North America"]),
        ("languages", "Switzerland", ["German", "French", "Italian", "Romansh"]),
        ("languages", "Ukraine", ["Ukrainian"]),
        ("countries", "Manchester", ["United Kingdom", "England"]),
    ],
)
def test_true_answers(stem: str, subject: str, expected: list[str]) -> None:
    assert [names[0] for names in answers(stem, subject)] == expected


@pytest.mark.parametrize(
    ("stem", "subject", "aliases"),
    [
        ("capitals", "Ukraine", {"Kyiv", "Kiev"}),
        ("capitals", "Chad", {"N'Djamena", "Ndjamena"}),
        ("capitals", "Mongolia", {"Ulaanbaatar", "Ulan Bator"}),
        ("capitals", "Grenada", {"St. George's", "Saint George's"}),
        ("continents", "Fiji", {"Oceania", "Australia"}),
        ("languages", "China", {"Chinese", "Mandarin"}),
        ("languages", "Iran", {"Persian", "Farsi"}),
        ("countries", "Houston", {"United States", "USA", "U.S."}),
    ],
)
def test_aliases(stem: str, subject: str, aliases: set[str]) -> None:
    assert aliases <= set(answers(stem, subject)[0])


@pytest.mark.parametrize(
    ("stem", "subjects"),
    [
        ("capitals", {"Georgia", "Congo", "Israel", "Mexico", "Tunisia", "Singapore"}),
        ("continents", {"Georgia", "South Africa", "Australia", "Antarctica"}),
        ("languages", {"Germany", "South Korea", "Barcelona", "Cardiff"}),
        ("countries", {"Hyderabad", "Valencia", "Tripoli", "Jerusalem", "Brooklyn"}),
    ],
)
def test_left_out(stem: str, subjects: set[str]) -> None:
    assert subjects.isdisjoint(rows(stem))


@pytest.mark.parametrize(
    "twins", [{"Serbian", "Croatian"}, {"Malay", "Indonesian"}, {"Hindi", "Urdu"}]
)
def test_a_twin_language_is_no_counterfactual(twins: set[str]) -> None:
    for subject in rows("languages"):
        if any(names[0] in twins for names in answers("languages", subject)):
            assert twins.isdisjoint(counterfactuals("languages", subject)), subject


def test_cities_are_spread_over_the_world() -> None:
    per_country = Counter(answers("countries", city)[0][0] for city in rows("countries"))
    assert len(per_country) >= 120
    assert max(per_country.values()) <= 12


def test_other_names() -> None:
    assert {"South America", "Latin America", "New Mexico", "New England"} <= {*others("countries")}
    assert "Sydney" in others("capitals")
    assert others("continents") == ["Antarctica"]
    assert {*others("capitals")}.isdisjoint(rows("capitals"))


def test_documents() -> None:
    sizes = {split: len(texts) for split, texts in documents().items()}
    assert sizes == {"locate": 9, "dev": 9, "test": 13}
    texts = [text for split in documents().values() for text in split]
    assert len(set(texts)) == len(texts)
    for text in texts:
        assert 60 <= len(text.split()) <= 150, text
        assert sorted(re.findall(r"{[{%#].*?[}%#]}", text)) == ["{{attribute}}", "{{subject}}"]
        assert "capital" in text.lower() and not re.search(r"\n|\b[QA]:", text), text


@pytest.mark.parametrize("split", ["locate", "dev", "test"])
def test_the_claim_stands_about_as_often_in_each_third(split: str) -> None:
    thirds = Counter(3 * text.index("{{attribute}}") // len(text) for text in documents()[split])
    assert len(thirds) == 3 and max(thirds.values()) - min(thirds.values()) <= 1


def test_the_script_rebuilds_the_committed_files(tmp_path: Path) -> None:
    subprocess.run(
        [sys.executable, ROOT / "scripts" / "build_facts.py", "--out", tmp_path],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        check=True,
    )
    for name in (stem + suffix for stem in SIZES for suffix in (".csv", ".others.txt")):
        assert (tmp_path / name).read_bytes() == (FACTS / name).read_bytes(), name
