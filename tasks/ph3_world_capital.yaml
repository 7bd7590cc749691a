include: _conflict_yaml
task: ph3_world_capital
role: control
order: 1
dataset_kwargs:
  facts: capitals
  context: "The capital of {{subject}} is {{attribute}}."
  question: "Q: What is the capital of {{subject}}? A:"
