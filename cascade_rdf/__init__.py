"""CASCADE driving annotations as a knowledge graph."""

from cascade_rdf.resources import ROOT

# In a checkout, service/ stands beside this package rather than inside it.
if str(ROOT) not in __path__:
    __path__.append(str(ROOT))
