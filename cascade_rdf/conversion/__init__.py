"""Clips in each output format, and the streams, files and folders that they go to."""
