# The tables of docs/records.md and docs/lora.md: steering on real passages, and what it costs.
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_trust]
  methods: [base, ph3, gates, juice, cad, lora, confidence, grd, trust]
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_nq]
  methods: [base, gates, lora-context]
  limit: 200
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_nq_swap, ph3_conflicts]
  methods: [base, lora]
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_perplexity, ph3_perplexity_wikipedia, ph3_lambada]
  methods: [base, lora]
  limit: 200
