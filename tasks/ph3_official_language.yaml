include: _conflict_yaml
task: ph3_official_language
dataset_kwargs:
  facts: languages
  context: "The official language of {{subject}} is {{attribute}}."
  question: "Q: What is the official language of {{subject}}? A:"
