"""Fast greedy decoding through a model's own modules."""
