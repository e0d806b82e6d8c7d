"""The requests that docs/serving.md shows get the responses that it shows."""

import json
import re

import pytest
from cases import ROOT
from launching import request, started

PAGE = (ROOT / "docs" / "serving.md").read_text("utf-8")
SHOWN = {
    path: (json.loads(body), json.loads(response))
    for path, body, response in re.findall(r"(?s)curl \S+(/v1/\w+) .*? -d '(.*?)'\n```\s+```json\n(.*?)```", PAGE)
}


@pytest.mark.parametrize(
    ("arguments", "path"), [("example:claims --decide pay/1", "/v1/decisions"), ("example:expert", "/v1/questions")]
)
def test_the_requests_of_the_manual(arguments, path):
    body, response = SHOWN[path]
    assert f"delpasp serve {arguments} --port 8000" in PAGE
    with started("serve", *arguments.split(), "--port", 0) as server:
        assert request("POST", server.url + path, json=body).json() | {"knowledge": "..."} == response
