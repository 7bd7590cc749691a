"""Tables and figures, made from results and arrays. Nothing here loads a model."""
