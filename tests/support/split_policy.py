"""One policy with each form that needs more than its own text: an include, tables, a function, a sum and dates."""

POLICY = """\
#include "scope.delp".
#table booked(id, fare) from "claims.csv".
#table filed(id, "Date filed": date("%d/%m/%Y")) from "claims.csv".
#table expense(claim, #row, amount) from "expenses.csv".
#input waived/1.
base: ~pay(C) -< booked(C, _).
stranded: pay(C) -< booked(C, _), Total = #sum{A, E : expense(C, E, A)}, Total > 500.
amount(C, A) -< pay(C), Total = #sum{X, E : expense(C, E, X)}, taxed(Total, A).
stranded > base.  late, free > stranded.
"""
FILES = {
    "scope.delp": "late: ~pay(C) -< filed(C, Day), Day > add_months(2024-01-31, 5), not waived(C).\n"
    "free: ~pay(C) -< booked(C, F), F = free.\n",
    "claims.csv": "id,fare,Date filed\n"
    "c1,full,30/06/2024\nc2,full,01/07/2024\nc3,free,02/01/2024\nc4,full,03/01/2024\n",
    "expenses.csv": "claim,amount\nc1,300.10\nc1,300.10\nc2,900\nc3,900\nc4,20\n",
    "taxes.py": "def taxed(total):\n    return total * 11 / 10\n",
}
ANSWERS = "pay(c1): YES\npay(c2): NO\npay(c3): NO\npay(c4): NO\namount(c1, 660.22): YES\n"
QUERIES = ["pay(C)", "amount(c1, A)"]


def write(folder):
    """The arguments that load it."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in {"policy.delp": POLICY, **FILES}.items():
        (folder / name).write_text(text)
    return [str(folder / "policy.delp"), "--functions", str(folder / "taxes.py")]
