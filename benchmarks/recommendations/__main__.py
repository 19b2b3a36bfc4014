"""python -m benchmarks.recommendations [demo] [bank] [--seeds N ...]

Each seed gives a demo log. Settings are chosen on seeds from 10 up, never on the bank's truth.
"""

import argparse

from benchmarks.recommendations import bank, demo


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["demo", "bank"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[3, 2, 1, 0])
    options = parser.parse_args()
    if "demo" in options.parts:
        for table in demo.tables(options.seeds):
            print(table, end="\n\n", flush=True)
    if "bank" in options.parts:
        print(bank.table())


if __name__ == "__main__":
    main()
