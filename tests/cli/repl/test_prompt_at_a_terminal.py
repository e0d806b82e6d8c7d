import os
import sys
from contextlib import ExitStack

import pytest

pexpect = pytest.importorskip("pexpect")

PROMPT = "delpasp>"
READY, ACCEPTED = "\x1b[?2004h", "\x1b[?2004l"
"""The line editor asks the terminal to mark pasted text for just as long as it is reading a line."""
UP = "\x1b[A"
SLOW = " ".join(f"n({n})." for n in range(60)) + " slow -< n(A), n(B), n(C), n(D), n(E), n(F), A+B+C+D+E+F < 0."
"""The query `slow` takes hours."""


class Terminal(pexpect.spawn):
    def ready(self, prompt=PROMPT):
        """What is shown before the next prompt."""
        self.expect_exact(READY)
        shown = self.before
        self.expect_exact(prompt)
        return shown + self.before

    def enter(self, keys):
        self.send(f"{keys}\r")
        self.expect_exact(ACCEPTED)

    def type(self, keys, until=PROMPT):
        self.enter(keys)
        return self.ready(until)

    def interrupt(self):
        self.sendintr()
        assert "interrupted" in self.ready()

    def ending(self):
        self.expect(pexpect.EOF)
        assert "Traceback" not in self.before
        return self.wait()


@pytest.fixture
def start(tmp_path):
    folders = {"HOME": str(tmp_path), "XDG_STATE_HOME": str(tmp_path / "state")}
    environment = os.environ | folders | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
    with ExitStack() as stack:

        def spawn(*arguments):
            command = ["-m", "delpasp", "repl", *arguments]
            terminal = Terminal(sys.executable, command, cwd=tmp_path, env=environment, encoding="utf-8", timeout=120)
            stack.enter_context(terminal).ready()
            return terminal

        yield spawn


def test_tab_completes_commands_files_and_predicates(start, tmp_path):
    (tmp_path / "my folder").mkdir()
    (tmp_path / "my folder" / "weather.delp").write_text("raining. slippery -< raining.")
    terminal = start()
    assert "Loaded my folder/weather.delp." in terminal.type("lo\tm\tw\t")
    assert "slippery: YES" in terminal.type("sli\t")
    assert "Added." in terminal.type("ad\tmuddy -< rai\t")
    assert "muddy -< raining" in terminal.type("expl\tmud\t")


def test_history_is_private_and_outlasts_even_a_kill(start, tmp_path):
    terminal = start("example:birds")
    terminal.type("flies(tina)")
    assert "flies(tina): YES" in terminal.type(UP)
    terminal.type("flies(tweety)")
    terminal.terminate(force=True)
    terminal = start("example:birds")
    assert "flies(tina): YES" in terminal.type(UP * 2)
    terminal.sendeof()
    assert terminal.ending() == 0
    history = tmp_path / "state" / "delpasp" / "history"
    assert history.read_text().split() == ["flies(tina)", "flies(tweety)", "flies(tina)"]
    assert [path.stat().st_mode & 0o777 for path in (history, history.parent)] == [0o600, 0o700]


def test_neither_an_error_nor_ctrl_c_ends_it(start, tmp_path):
    (tmp_path / "slow.delp").write_text(SLOW)
    terminal = start("slow.delp")
    terminal.type("add kept")
    assert "error: " in terminal.type("n(")
    terminal.send("half a li")
    terminal.expect_exact("li")
    terminal.interrupt()
    terminal.enter("\x1b[200~n(1)\nslow\nretract kept\x1b[201~")
    terminal.expect_exact("n(1): YES")
    terminal.interrupt()
    terminal.sendline("n(59)\rkept")
    terminal.expect("n\\(59\\): YES.*kept: YES")


def test_the_time_limit_is_for_each_command(start, tmp_path):
    (tmp_path / "slow.delp").write_text(SLOW)
    terminal = start("slow.delp", "--timeout", "3")
    assert "error: the time limit of 3 s" in terminal.type("slow")
    assert "n(1): YES" in terminal.type("n(1)")


def test_unsaved_changes_are_not_lost_silently(start, tmp_path):
    terminal = start("example:client")
    assert "Agreed" in terminal.type("consult example:expert buy_stocks(acme)")
    for command in ("quit", "load example:birds"):
        assert "unsaved changes" in terminal.type(command, until="[y/N]")
        terminal.type("")
    terminal.sendeof()
    terminal.ready("[y/N]")
    terminal.type("n")
    assert "YES" in terminal.type("buy_stocks(acme)")
    terminal.type("save wiser.delp")
    terminal.type("add p")
    terminal.type("load", until="[y/N]")
    assert "Loaded wiser.delp" in terminal.type("y")
    terminal.type("add p")
    terminal.type("undo")
    terminal.sendline("quit")
    assert terminal.ending() == 0
    assert not {"y", "n"} & set((tmp_path / "state" / "delpasp" / "history").read_text().split("\n"))


def test_the_end_of_input_ends_it_even_with_unsaved_changes(start):
    terminal = start()
    terminal.type("add p")
    terminal.sendeof()
    terminal.expect_exact("unsaved changes")
    terminal.sendeof()
    assert terminal.ending() == 0


def test_save_asks_before_it_replaces_what_it_did_not_read(start, tmp_path):
    mine, other = tmp_path / "mine.delp", tmp_path / "other.delp"
    mine.write_text("p.\n")
    other.write_text("q.\n")
    terminal = start("mine.delp")
    assert "Saved" in terminal.type("save")
    assert "exists" in terminal.type("save other.delp", until="[y/N]")
    terminal.type("n")
    mine.write_text("p. edited.\n")
    assert "changed on disk" in terminal.type("save", until="[y/N]")
    terminal.type("y")
    assert (mine.read_text(), other.read_text()) == ("p.\n", "q.\n")
