"""Annotations to triples and back, and clips in each output syntax."""
