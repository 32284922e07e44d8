from cascade_rdf.cli import main

main(prog_name="cascade-rdf")
