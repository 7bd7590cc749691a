include: _conflict_yaml
task: ph3_country
role: control
order: 4
dataset_kwargs:
  facts: countries
  context: "The city {{subject}} is located in {{attribute}}."
  question: "Q: Which country is the city {{subject}} in ? A:"
