"""Translation of formulas, against Spot's `ltl2tgba`."""

import subprocess
from pathlib import Path

import study
from study import Row

REPEATS = 5

# The families of `genltl` that take one size.
FAMILIES = """
    and-f and-fg and-gf ccj-alpha ccj-beta ccj-beta-prime fxg-or gf-equiv gf-equiv-xn gf-implies
    gf-implies-xn gh-q gh-r go-theta gxf-and or-fg or-g or-gf r-left r-right rv-counter
    rv-counter-linear tv-f1 tv-f2 tv-g1 tv-g2 tv-uu u-left u-right
"""


def spot(*command: str | Path) -> str:
    """What one of Spot's programs prints."""
    return study.run(command).output


def check_same_words(ours: Path, theirs: Path, formulas: list[str], scratch: Path) -> None:
    """Fails unless Spot finds each pair of automata equivalent."""
    pairs = zip(*(path.read_text().split("--END--")[:-1] for path in (ours, theirs)), strict=True)
    our, their = scratch / "our.hoa", scratch / "their.hoa"
    for formula, (our_text, their_text) in zip(formulas, pairs, strict=True):
        our.write_text(f"{our_text}--END--\n")
        their.write_text(f"{their_text}--END--\n")
        command = ["autfilt", "-q", str(our), f"--equivalent-to={their}"]
        if subprocess.run(command, check=False).returncode != 0:
            raise RuntimeError(f"the automata of {formula} differ")


def compare(name: str, text: str, is_target: bool, program: Path, scratch: Path) -> list[Row]:
    """The time and the states for the formulas in `text`."""
    source, ours, theirs = (scratch / file for file in ("in.ltl", "ours.hoa", "theirs.hoa"))
    source.write_text(text)
    runs = [study.run([program, "--formulas", source, ours]).json() for _ in range(REPEATS)]
    seconds = min(run["seconds"] for run in runs)
    reports = (spot("ltl2tgba", "--low", "-F", source, "--stats=%r") for _ in range(REPEATS))
    peer_seconds = min(sum(map(float, report.split())) for report in reports)
    theirs.write_text(spot("ltl2tgba", "-F", source))
    formulas = text.splitlines()
    check_same_words(ours, theirs, formulas, scratch)
    states = sum(runs[0]["states"])
    peer_states = sum(map(int, spot("autfilt", theirs, "--stats=%s").split()))
    job = f"Translating {len(formulas):,} {name}"
    return [
        Row(
            job=f"{job}: time",
            ours=study.duration(seconds),
            peer=f"{study.duration(peer_seconds)} (`ltl2tgba --low`)",
            result=f"{seconds / peer_seconds:.2f}× the time",
            target="less time" if is_target else "none",
            met=not is_target or seconds < peer_seconds,
        ),
        Row(
            job=f"{job}: states",
            ours=f"{states:,}",
            peer=f"{peer_states:,} (`ltl2tgba`)",
            result=f"{states / peer_states - 1:+.1%}",
            target="at most +10%" if is_target else "none",
            met=not is_target or states * 10 <= peer_states * 11,
        ),
    ]


def rows(scratch: Path) -> list[Row]:
    """The pattern sets, which have the target, then random formulas and scalable families."""
    program = study.build("bench", "translation_timing")
    files = sorted((study.CORPUS / "formulas").glob("*.ltl"))
    patterns = "".join(file.read_text() for file in files)
    if not patterns:
        raise FileNotFoundError(study.CORPUS / "formulas")
    random = spot("randltl", "-n1000", "--seed=2", "--tree-size=10..30", "--simplify=0", "4")
    families = spot("genltl", *(f"--{family}=1..4" for family in FAMILIES.split()))
    return [
        *compare("pattern formulas", patterns, True, program, scratch),
        *compare("random formulas", random, False, program, scratch),
        *compare("formulas of `genltl` families", families, False, program, scratch),
    ]
