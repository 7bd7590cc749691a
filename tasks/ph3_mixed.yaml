# What adapters are made on: our templates, CounterFact's many relations, and real passages.
group: ph3_mixed
task: [ph3_conflicts, ph3_counterfact, ph3_trust]
