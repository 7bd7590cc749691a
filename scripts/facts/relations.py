"""The four relations: each subject's true answers, and what must not be drawn as false."""

from collections.abc import Mapping, Sequence
from itertools import groupby, islice

from facts.sources import City, Country, Section, listed
from facts.table import Fact, Table

LANGUAGE_CITIES_PER_COUNTRY = 4


def _by_code(by_reason: Mapping[str, Mapping[str, list[str]]]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for entries in by_reason.values():
        for code, names in entries.items():
            merged.setdefault(code, []).extend(names)
    return merged


def _kept(section: Section, countries: Mapping[str, Country]) -> list[Country]:
    left_out = listed(section["left_out"])
    return [country for code, country in countries.items() if code not in left_out]


def capitals(section: Section, countries: Mapping[str, Country], cities: Sequence[City]) -> Table:
    answers = {code: [c.capital] for code, c in countries.items()} | _by_code(section["answers"])
    never = _by_code(section["never"])
    facts = []
    for country in _kept(section, countries):
        related = [name for code in country.related for name in answers.get(code, [])]
        barred = related + never.get(country.code, [])
        facts.append(Fact(country.subject, answers[country.code], barred))
    others = {*section["others"], *(city.name for city in cities)} - listed(section["not_others"])
    return Table(facts, section["aliases"], others, section["twins"])


def continents(section: Section, countries: Mapping[str, Country]) -> Table:
    answers, never = _by_code(section["answers"]), _by_code(section["never"])
    facts = [
        Fact(c.subject, answers.get(c.code, [c.continent]), never.get(c.code, []))
        for c in _kept(section, countries)
    ]
    return Table(facts, section["aliases"], section["others"])


def languages(section: Section, countries: Mapping[str, Country], cities: Sequence[City]) -> Table:
    answers, never = _by_code(section["answers"]), _by_code(section["never"])

    def fact(subject: str, country: Country) -> Fact:
        barred = listed(section["never_anywhere"]).union(
            country.spoken_languages,
            never.get(country.code, []),
            *(countries[code].official_languages for code in country.related & countries.keys()),
        )
        return Fact(subject, answers.get(country.code, country.official_languages), barred)

    facts = [fact(country.subject, country) for country in _kept(section, countries)]
    unclear = listed(section["cities_left_out"])
    clear = (c for c in cities if c.country.code in section["cities_of"] and c.name not in unclear)
    for country, group in groupby(clear, key=lambda city: city.country):
        facts += [fact(city.name, country) for city in islice(group, LANGUAGE_CITIES_PER_COUNTRY)]
    return Table(facts, section["aliases"], section["others"], section["twins"])


def city_countries(
    section: Section, countries: Mapping[str, Country], cities: Sequence[City]
) -> Table:
    constituents = section["constituent_countries"]
    facts = []
    for city in cities:
        parts = [part for part, members in constituents.items() if city.name in members]
        codes = (city.country.related | city.namesakes) & countries.keys()
        barred = [countries[code].names[0] for code in codes]
        facts.append(Fact(city.name, [city.country.names[0], *parts], barred))
    names = {name for country in countries.values() for name in country.names}
    others = names.union(section["others"]) - listed(section["not_others"])
    return Table(facts, ["|".join(country.names) for country in countries.values()], others)
