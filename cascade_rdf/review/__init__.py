"""From submitted annotation to reviewed, published clip."""
