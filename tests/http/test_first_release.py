"""A client of release 0.1.0 can hold its sessions with today's server.

first_release.jsonl has what such a client sent, and what a server of that release replied, less the version of the
knowledge. Never record it again. That client ignores fields that it does not know, so a reply may have more.

In the cases named `today-`, the language has changed since. Their replies are ones with which that client agreed.
"""

from pathlib import Path

import pytest
from cases import cases
from launching import ask, request, serving


def within(found, recorded):
    """What was found, less the fields that the recording lacks."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {name: within(found[name], recorded[name]) for name in found.keys() & recorded.keys()}
    return found


@pytest.mark.parametrize("case", cases("first_release", Path(__file__).parent))
def test_recorded_requests_get_the_recorded_replies(case):
    versions = set()
    with serving(case["expert"]) as server:
        for exchange in case["exchanges"]:
            response = request("POST", f"{server.url}/v1/questions", json=exchange["request"])
            assert within(response.json(), exchange["response"]) == exchange["response"]
            assert response.status_code == exchange["status"]
            versions.add(response.json()["knowledge"])
    assert len(versions) == 1


def test_an_emoji_is_spelled_out_since_the_client_may_be_too_old_to_know_it():
    with serving('mood("\U0001f600"). p -< mood(_).') as server:
        old, new = (ask(server, "p", **topic).json()["reply"] for topic in ({"known": None}, {}))
    assert (old["argument"]["support"], new["argument"]["support"]) == (['mood("\\U0001f600")'], ['mood("\U0001f600")'])
