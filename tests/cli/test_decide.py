import pytest
from launching import run

POLICY = """#table bill(id, amount) from "bills.csv".
std: due(B) -< bill(B, A), 100 / A < 50.
free: ~due(B) -< bill(B, A), A > 500.
"""
ABOUT = "due(B)", "--for", "bill(B, _)"


@pytest.fixture
def policy(tmp_path):
    (tmp_path / "bills.csv").write_text("id,amount\nz,10\na,900\nm,1\n")
    (tmp_path / "old.delp").write_text(POLICY)
    (tmp_path / "new.delp").write_text(POLICY + "free > std.\n")
    return tmp_path / "old.delp"


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_table_goes_to_the_output_and_the_summary_to_the_errors(policy, jobs):
    status, out, err = run("decide", policy, *ABOUT, "--jobs", jobs)
    assert status == 0
    assert out == "B,answer,reason\nz,yes,std\na,undecided,free ties with std\nm,undecided,no rule applies\n"
    assert err.startswith("3 cases: 2 undecided, 1 yes\n\nLeft undecided by a tie:\n")


def test_a_case_that_fails_sets_the_status_and_the_rest_go_on(policy, tmp_path):
    (tmp_path / "other.csv").write_text("id,amount\nx,0\ny,10\n")
    status, out, err = run(
        "decide", policy, *ABOUT, "--facts", f"bill={tmp_path}/other.csv", "-q", "-o", tmp_path / "o"
    )
    _, first, second = (tmp_path / "o").read_text().splitlines()
    assert (status, out, err, second) == (1, "", "", "y,yes,std")
    assert first.startswith("x,error,")
    assert "100 / 0 divides by zero" in first


def test_a_case_that_reaches_a_limit_gives_status_3(tmp_path):
    (tmp_path / "p.delp").write_text("n(1). up(0). up(f(X)) <- up(X). ok(X) -< n(X), up(Y), Y \\= Y.")
    status, out, _ = run("decide", tmp_path / "p.delp", "ok(X)", "--for", "n(X)")
    assert (status, out.splitlines()[1][:8]) == (3, "1,error,")


def test_an_output_that_is_an_input_is_refused(policy, tmp_path):
    status, _, err = run("decide", policy, *ABOUT, "-o", tmp_path / "bills.csv")
    assert (status, (tmp_path / "bills.csv").read_text()[:9]) == (1, "id,amount")
    assert "input" in err


def test_diff(policy, tmp_path):
    status, out, err = run("diff", policy, tmp_path / "new.delp", *ABOUT)
    assert (status, out) == (0, 'B,before,after,reason\na,undecided,no,"free, by overriding std"\n')
    assert err.startswith("1 of 3 cases differs: 1 undecided -> no")
