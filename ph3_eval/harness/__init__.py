"""Everything that knows lm-eval: the task class, the backend and the runners."""
