"""A store: a SQLite catalogue that is the truth, and an Oxigraph index made from it."""
