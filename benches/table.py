"""Times the pages of `rulekit serve` beside the same commands at the terminal.

Usage: python3 benches/table.py [ENTRIES], after `cargo build --release`.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent.parent / "target/release/rulekit"
ROUNDS = 15
# A page or a change, and the command that does the same.
PAIRS = [
    ("sheet?m=1", "show SAVE --who 1"),
    ("party", "party SAVE"),
    ("actions?m=1", "do SAVE"),
    ("shop?m=1", "shop SAVE --who 1"),
    ("log", "log SAVE -n 40"),
    ("log?m=1", "log SAVE -n 40 --who 1"),
    ("detail?m=1&topic=value-AC", "why SAVE AC --who 1"),
    ("do?m=1&verb=action&action=heal&in.amount=1", "do SAVE heal 1 --who 1"),
    ("do?m=1&verb=roll&formula=1d20", "do SAVE check arcana --who 1"),
]


def run(line: str) -> None:
    subprocess.run([PROGRAM, *line.split()], check=True, capture_output=True)


def make_save(entries: int) -> None:
    """Six wizards of level 20. Each round of play leaves them as they were, so its entries can be repeated."""
    run("gen srd5 -n 6 --level 20 --set class=wizard --seed 1 --save SAVE")
    for who in range(1, 7):
        for command in ["damage 7", "check arcana", "heal 7"]:
            run(f"do SAVE {command} --who {who}")
    head, rest = Path("SAVE").read_text().split("\ndone = [\n")
    history, tail = rest.split("\n]\nundone")
    first, *played = history.split("\n")
    lines = [first, *played * (entries // len(played) + 1)]
    Path("SAVE").write_text(
        head + "\ndone = [\n" + "\n".join(lines) + "\n]\nundone" + tail
    )


def median_ms(work: Callable[[str], None], what: str) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work(what)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def main() -> None:
    make_save(int(sys.argv[1]) if len(sys.argv) > 1 else 5000)
    command = [str(PROGRAM), "serve", "SAVE", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        link, tokens = next(iter(server.stdout or [])).strip(), itertools.count()

        def fetch(page: str) -> None:
            form = f"token={next(tokens)}".encode() if page.startswith("do?") else None
            urllib.request.urlopen(link + page, form).read()

        try:
            for page, line in PAIRS:
                served, typed = median_ms(fetch, page), median_ms(run, line)
                print(
                    f"| `{line}` | {served:.1f} | {typed:.1f} | {served / typed:.2f} |"
                )
        finally:
            server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(HOME=folder, XDG_STATE_HOME=folder)
        main()
