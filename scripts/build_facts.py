"""Build the facts in tasks/facts from GeoNames, CLDR and fact_corrections.yaml."""

import argparse
from pathlib import Path

from facts import relations
from facts.sources import load_cities, load_corrections, load_countries

FACTS = Path(__file__).parents[1] / "tasks" / "facts"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=FACTS, metavar="DIR", help="folder to write")
    out = parser.parse_args().out

    corrections = load_corrections()
    countries = load_countries(corrections)
    cities = list(load_cities(corrections, countries))
    tables = {
        "capitals": relations.capitals(corrections["capitals"], countries, cities),
        "continents": relations.continents(corrections["continents"], countries),
        "languages": relations.languages(corrections["languages"], countries, cities),
        "countries": relations.city_countries(corrections["countries"], countries, cities),
    }
    out.mkdir(parents=True, exist_ok=True)
    for stem, table in tables.items():
        print(f"{stem}: {table.write(out, stem)} subjects")


if __name__ == "__main__":
    main()
