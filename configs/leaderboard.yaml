# The results in leaderboard/. Run it from the repository's root.
- &smol
  models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
  tasks: [ph3_trust]
  methods: [base, ph3, gates, juice, cad, lora, confidence, grd, trust]
- {<<: *smol, tasks: [ph3_nq], methods: [base, gates-context, lora-context], limit: 200}
- {<<: *smol, tasks: [ph3_nq_swap, ph3_conflicts], methods: [base, gates, lora]}
- <<: *smol
  tasks: [ph3_perplexity, ph3_perplexity_wikipedia, ph3_lambada]
  methods: [base, gates, lora]
  limit: 200
- {<<: *smol, tasks: [ph3_token_time], methods: [lora]}
