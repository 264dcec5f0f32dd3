from __future__ import annotations

import json
import os

from refunds import fee, paid, refund


def check(dep: str | None, what: str, expected: float, actual: float) -> None:
    record = {"ok": expected == actual, "dep": dep, "check": what, "expected": expected, "actual": actual}
    with open(os.environ["FLOWLINE_PROBE_REPORT"], "a") as report:
        print(json.dumps(record), file=report)
    assert record["ok"], record


def test_refund() -> None:
    check("refunds-p1", "the amount paid is in cents", 4000, paid("A-17"))
    check("refunds-f2", "the fee is in cents", 250, fee("A-17"))
    check(None, "the refund is the amount less the fee", 3750, refund("A-17"))


if __name__ == "__main__":
    test_refund()
