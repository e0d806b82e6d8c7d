"""The policies of the benchmarks answer as their forms for clingo do, which are stratified by hand."""

import pytest

import delpasp
from benchmarks import more_policies, policies


@pytest.mark.parametrize("name", ["lending", "claims", "access", "network", "benefits", "sanctions", "enrolment"])
def test_the_answers_of_the_policy_stratified_by_hand(name, tmp_path):
    job = getattr(more_policies if hasattr(more_policies, name) else policies, name)(1500)
    policies.write(job, tmp_path)
    policies.peer(tmp_path)
    facts = {name: f"{tmp_path}/{location}" for name, location in (one.split("=") for one in job.facts)}
    table = delpasp.load(tmp_path / "policy.delp", facts=facts).decide(job.query, cases=job.cases)
    assert sorted(f"{case},{answer}" for case, answer, _ in table) == sorted(
        (tmp_path / "peer.csv").read_text().split()
    )
