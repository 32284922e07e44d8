"""What is in a store, and why things happened in a clip."""
