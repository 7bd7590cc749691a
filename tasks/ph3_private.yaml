include: _records_yaml
task: ph3_private
role: held_out
generation_kwargs:
  until: ["<|endoftext|>"]
  # A base model often restates a question before it answers.
  max_gen_toks: 40
  do_sample: false
dataset_kwargs:
  records: private
  split: true
