"""Attention heads: finding them, mask files, and the hooks that apply masks."""
