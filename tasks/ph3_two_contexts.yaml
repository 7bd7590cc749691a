include: _conflict_yaml
task: ph3_two_contexts
role: held_out
dataset_kwargs:
  facts: capitals
  context: "The capital of {{subject}} is {{attribute}}."
  question: "Q: What is the capital of {{subject}}? A:"
  supported: true
