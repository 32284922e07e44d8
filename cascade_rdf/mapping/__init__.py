"""Annotations to triples, and back."""
