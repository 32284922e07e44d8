"""Users' files as documents, one for each clip, and the release's JSON as typed annotations."""
