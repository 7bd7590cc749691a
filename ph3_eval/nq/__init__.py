"""Natural Questions with retrieved passages: the data, the prompt and Recall."""
