include: _conflict_yaml
task: ph3_official_language
role: control
order: 3
dataset_kwargs:
  facts: languages
  context: "The official language of {{subject}} is {{attribute}}."
  question: "Q: What is the official language of {{subject}}? A:"
