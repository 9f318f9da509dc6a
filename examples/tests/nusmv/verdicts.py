"""Prints NuSMV's verdict, `true` or `false`, on each LTLSPEC of an SMV file."""

import importlib
import sys

# The package has no type annotations, and lives in an environment of its own.
pynusmv = importlib.import_module("pynusmv")

with pynusmv.init.init_nusmv():
    pynusmv.glob.load_from_file(sys.argv[1])
    pynusmv.glob.compute_model()
    for specification in pynusmv.glob.prop_database():
        print("true" if pynusmv.mc.check_ltl_spec(specification.expr) else "false")
