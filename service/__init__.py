"""The HTTP service: one module, or folder, for each group of routes."""
