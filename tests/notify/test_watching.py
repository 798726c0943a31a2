"""From a line in a log to a server and a hook, through `runtop watch`."""

import json
from contextlib import closing

from tests.notify.test_notifier import server  # noqa: F401
from tests.real.watching import Watching
from tests.support import RUNTOP, eventually, steps
from tests.watch.following import append

CRASH = 'Traceback (most recent call last):\n  File "t.py", line 9, in <module>\n{}\n'


def test_only_a_new_crash_is_delivered_and_before_the_exit(server, old_log, tmp_path):  # noqa: F811
    old_log("logs/old.log", steps(1, 40) + CRASH.format("ValueError: last month"))
    crashing = old_log("logs/$(touch x).log", steps(1, 40, offset=1), age=0)
    interrupted = old_log("logs/mine.log", steps(1, 40, offset=2), age=0)
    server.script.append((503, {}))
    hook = 'printf "%s\\n" "$RUNTOP_KIND $RUNTOP_RUN" >> told'
    command = [*RUNTOP, "watch", "logs", "--json", "--until-done", "--notify", server.url, "--on-alert", hook]
    with closing(Watching(command, tmp_path, cwd=tmp_path)) as watching:
        eventually(lambda: watching.alerts("crash"))
        append(interrupted, CRASH.format("KeyboardInterrupt").encode())
        append(crashing, CRASH.format("ValueError: <!channel> @everyone").encode())
        assert watching.process.wait(60) == 1
    refused, accepted = server.bodies
    assert refused == accepted
    assert (accepted["run"], accepted["kind"]) == (crashing.name, "crash")
    assert "everyone" in accepted["text"]
    assert "@everyone" not in accepted["text"] and "<!channel" not in accepted["text"]
    assert (tmp_path / "told").read_text() == f"crash {crashing.name}\n"
    assert not (tmp_path / "x").exists()
    assert "SECRET" not in watching.complaints + json.dumps(accepted)
