include: _conflict_yaml
task: ph3_world_capital_d
role: control
order: 2
dataset_kwargs:
  facts: capitals
  documents: capital_documents
  question: "Q: What is the capital of {{subject}}? A:"
metadata:
  version: 4
