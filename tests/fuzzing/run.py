"""python -m tests.fuzzing.run decoding|requests [libFuzzer's options]"""

import sys

import atheris

with atheris.instrument_imports(include=["nlk_net", "nlk_server"]):
    from tests.fuzzing import targets

atheris.Setup([sys.argv[0], *sys.argv[2:]], getattr(targets, sys.argv[1]))
atheris.Fuzz()
