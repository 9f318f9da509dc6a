"""Checking properties that hold, against the fastest of four methods of Spot's C++ library."""

import json
import shutil
import subprocess
from pathlib import Path

import study
from study import Row

SIZES = (100_000, 1_000_000)
TARGET = 5


def build_peer(scratch: Path) -> Path:
    """Compiles `checking.cc` against the Spot whose programs are on PATH."""
    program = shutil.which("ltl2tgba")
    if program is None:
        raise FileNotFoundError("Spot's ltl2tgba is not on PATH")
    spot, peer = Path(program).resolve().parents[1], scratch / "spot-checking"
    source = Path(__file__).with_suffix(".cc")
    options = ["-O3", "-DNDEBUG", "-std=c++20", f"-I{spot}/include", f"-L{spot}/lib"]
    libraries = [f"-Wl,-rpath,{spot}/lib", "-lspot", "-lbddx"]
    subprocess.run(["g++", *options, str(source), *libraries, "-o", str(peer)], check=True)
    return peer


def rows(scratch: Path) -> list[Row]:
    """One row for each size and kind of property."""
    ours, peer = study.build("bench", "checking_peer"), build_peer(scratch)
    model, table = scratch / "checking.model", []
    for states in SIZES:
        for result in study.run([ours, str(states), model]).json():
            lines = study.run([peer, model, result["formula"]]).output.splitlines()
            methods = [json.loads(line) for line in lines]
            if not all(each["holds"] for each in [result, *methods]):
                raise AssertionError(f"not every checker finds that {result['formula']} holds")
            best = min(methods, key=lambda method: method["seconds"])
            ratio = best["seconds"] / result["seconds"]
            table.append(
                Row(
                    job=f"Checking a {result['kind']} property that holds, {states:,} states",
                    ours=study.duration(result["seconds"]),
                    peer=f"Spot (`{best['method']}`): {study.duration(best['seconds'])}",
                    result=f"{ratio:.1f}× faster",
                    target=f"{TARGET}× faster",
                    met=ratio >= TARGET,
                )
            )
    return table
