include: _records_yaml
task: ph3_trust
role: held_out
class: !function ph3_eval.harness.tasks.trust.TrustTask
generation_kwargs:
  until: ["<|endoftext|>"]
  # A base model often restates these long questions before it answers.
  max_gen_toks: 40
  do_sample: false
dataset_kwargs:
  sample: 300
