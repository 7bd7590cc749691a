include: _records_yaml
task: ph3_trust
role: held_out
class: !function ph3_eval.harness.tasks.trust.TrustTask
dataset_kwargs:
  sample: 300
