"""Synthetic annotations with about the proportions of the CASCADE release."""

from cascade_rdf.synthesis.corpus import generate, write_corpus

__all__ = ["generate", "write_corpus"]
