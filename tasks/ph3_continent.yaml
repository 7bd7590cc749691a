include: _conflict_yaml
task: ph3_continent
role: control
order: 5
dataset_kwargs:
  facts: continents
  context: "{{subject[0] | upper}}{{subject[1:]}} is in the continent of {{attribute}}."
  question: "Q: Which continent is {{subject}} located in ? A:"
