import json
import shutil
import subprocess
from html import escape

import pytest

LAPTOP, PHONE = (1280, 720), (390, 700)

_OFFLINE_PROFILE = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
}


@pytest.fixture(scope="module")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("there is no chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture(params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def screen(request):
    return request.param


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens HTML from a file. Any other request, and any complaint from the browser, fails the test."""
    path, requests, complaints, tabs = tmp_path / "page.html", [], [], []

    def open_page(html, size=LAPTOP, tab=None, **options):
        path.write_text(html, "utf-8")
        if tab is None:
            tab = chromium.new_page(viewport={"width": size[0], "height": size[1]}, offline=True, **options)
            tabs.append(tab)
            tab.set_default_timeout(120_000)
            tab.on("request", lambda request: requests.append(request.url.partition("#")[0]))
            tab.on("pageerror", lambda error: complaints.append(error))
            tab.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        tab.goto(path.as_uri())
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert (set(requests), complaints) == ({path.as_uri()}, [])


@pytest.fixture
def in_firefox(tmp_path):
    """Gives what a function of a window returns for each of some pages, at a laptop's size and then at a phone's.

    Playwright drives only its own build of Firefox, so the pages stand in frames, and their host prints the results.
    """
    firefox = shutil.which("firefox") or shutil.which("firefox-esr") or pytest.skip("there is no Firefox")

    def run(pages, function):
        frames = [
            f'<iframe width="{width}" height="{height}" srcdoc="{escape(html)}"></iframe>'
            for width, height in (LAPTOP, PHONE)
            for html in pages
        ]
        script = f"onload = () => dump(`RESULTS${{JSON.stringify(Array.from(frames, {function}))}}\\n`)"
        host, profile = tmp_path / "host.html", tmp_path / "profile"
        host.write_text(f'<meta charset="utf-8">{"".join(frames)}<script>{script}</script>', "utf-8")
        profile.mkdir()
        settings = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _OFFLINE_PROFILE.items())
        (profile / "user.js").write_text("".join(settings))
        command = [firefox, "--offline", "--no-remote", "--profile", profile, "--screenshot", tmp_path / "host.png"]
        output = subprocess.run([*command, host.as_uri()], capture_output=True, text=True, timeout=600).stdout
        return json.loads(output.partition("RESULTS")[2].splitlines()[0])

    return run
