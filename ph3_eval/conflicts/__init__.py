"""Facts, prompts and answer matching, in plain Python."""
