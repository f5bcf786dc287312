"""Looks for inputs on which batten is slower than a GPU peer.

    PYTHONPATH=bench python -m cliffs [PATTERN]

It times every case whose name matches, as side_by_side.py does, and ends with a Markdown table of
each family's least and median lead. CuPy compiles a kernel for most cases, so a first run is slow.
"""

import argparse
import collections
import importlib
import re
import statistics

from side_by_side import median_ms

from cliffs import images, ndimage, nufft, scattered
from cliffs.case import Case

SECONDS_A_CALL = 0.005


def lead_of(case: Case) -> float:
    """Print and return the fastest peer's time over batten's."""
    wait = importlib.import_module("cupy").cuda.runtime.deviceSynchronize
    ours, *theirs = (median_ms(call, wait, SECONDS_A_CALL) for call in case.prepare())
    lead = min(theirs) / ours
    print(f"{case.name:72} {min(theirs):9.4g} {ours:9.4g} ms {lead:7.2f}x", flush=True)
    return lead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression")
    pattern = parser.parse_args().pattern
    families = collections.defaultdict(list)
    for subject in (ndimage, images, scattered, nufft):
        for case in subject.cases():
            if re.search(pattern, case.name):
                families[case.family].append((lead_of(case), case.detail))
    print("| Family | Cases | Median lead | Slower than the peer | Least lead | That call |")
    print("|---|---|---|---|---|---|")
    for family, results in families.items():
        leads = [lead for lead, _ in results]
        least, detail = min(results)
        cells = [family, len(leads), f"{statistics.median(leads):.1f}x", sum(x < 1 for x in leads)]
        print(f"| {' | '.join(map(str, cells))} | {least:.2f}x | {detail} |")


if __name__ == "__main__":
    main()
