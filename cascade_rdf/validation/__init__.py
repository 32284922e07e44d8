"""Checks clips against the annotation rules."""
