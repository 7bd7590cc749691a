# The tables of docs/records.md: whether each method trusts the right source, and reads passages.
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_trust]
  methods: [base, ph3, gates, juice, cad, lora, confidence, grd, trust]
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_nq]
  methods: [base, gates]
  limit: 200
