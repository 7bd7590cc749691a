# What methods that choose a source are made on: real passages, and plausible false claims.
group: ph3_either_source
task: [ph3_trust, ph3_counterfact]
