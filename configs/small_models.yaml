# The conflict tasks in docs/leaderboard.md.
- models: [HuggingFaceTB/SmolLM2-360M]
  dtype: bfloat16
- models: [openai-community/gpt2, EleutherAI/pythia-410m]
  dtype: float32
