"""Scoring heads and choosing masks."""
