"""Ranking any item's options by likelihood: the rules, the measures, their cheats and the `score` result."""
