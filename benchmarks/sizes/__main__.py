"""Every command and route on small and large inputs. It prints the tables of docs/benchmarks/sizes.md."""

import argparse

from benchmarks.sizes import logs, stored, traces

PARTS = ("logs", "traces", "stored")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="by default, all")
    parser.add_argument("--logs", nargs="+", choices=logs.LOGS, default=logs.LOGS)
    parser.add_argument("--cases", nargs="+", type=int, default=[1000, 50_000], help="stored cases")
    options = parser.parse_args()
    tables = {
        "logs": lambda: logs.table(options.logs),
        "traces": traces.table,
        "stored": lambda: stored.table(options.cases),
    }
    for part in options.parts or PARTS:
        print(tables[part](), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
