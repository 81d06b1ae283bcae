"""Passages with a term left out: the ontology, and the pair score."""
