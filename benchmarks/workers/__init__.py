"""Rivals that stay loaded, each in a process of its own and so with a peak memory of its own."""
