"""Finding clips without SPARQL: facets with counts, text search, and what is known of each term."""
