"""Bridges to other driving vocabularies: the alignments, and ASAM OpenLABEL output."""
