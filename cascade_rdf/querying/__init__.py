"""Answers to users' SPARQL: guarded, corrected and run in processes that can be killed."""
