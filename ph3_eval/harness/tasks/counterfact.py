"""`ph3_counterfact`: sentences to complete, many of which small models know."""

from typing import Any

from ph3_eval import sources
from ph3_eval.conflicts.completions import Completions
from ph3_eval.conflicts.counterfact import Row, completions
from ph3_eval.harness.conflict_task import ConflictTask, built_in_facts
from ph3_eval.harness.tasks.documents import Doc
from ph3_eval.hashing import digest

_REFERENCE = ("capitals", "continents", "countries", "languages")


class CounterFactTask(ConflictTask):
    def load(self, **_: Any) -> list[Doc]:  # type: ignore[override]
        built_in = list(map(built_in_facts, _REFERENCE))
        reference = [fact for facts, _ in built_in for fact in facts]
        found = completions(sources.COUNTERFACT.rows(Row), reference)
        # With more names to find, a wrong first answer is not passed over for a later one.
        names = {name for fact in reference for name in fact.names}
        names = names.union(*(others for _, others in built_in))
        self.vocabulary = digest(repr(found), sorted(names))
        return self._documents(Completions(found, names))
