import signal
import subprocess
import sys

import pytest

from runtop.cli.arguments import COMMANDS, duration
from tests.support import RUNTOP, steps


def modules_loaded_by(*arguments):
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    script += "from runtop.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split())


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["export", "--help"]])
def test_help_and_version_import_nothing_heavy(arguments):
    assert not modules_loaded_by(*arguments) & {"numpy", "pandas", "textual", "msgspec", "watchdog", "psutil"}


def test_status_does_without_pandas_and_the_screen(old_log):
    log = old_log("train.log", steps(1, 30_000))
    assert not modules_loaded_by("status", log) & {"pandas", "textual", "plotext", "pynvml"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_examples(runtop, command):
    assert f"runtop {command}" in runtop(command, "--help").out.partition("examples:")[2]


@pytest.mark.parametrize("command", ["check", "export", "compare", "status", "watch"])
def test_a_missing_path_is_one_line_and_status_2(runtop, command):
    outcome = runtop(command, "nowhere")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err == "runtop: nowhere: no such file or directory\n"


@pytest.mark.parametrize(
    "arguments", [["--colour"], ["check", "--since", "soon"], ["export", "--format=xml"]]
)
def test_wrong_usage_is_one_line_and_status_2(runtop, arguments):
    outcome = runtop(*arguments)
    assert (outcome.status, outcome.err.count("\n")) == (2, 1)


@pytest.mark.parametrize(("text", "seconds"), [("90", 90), ("1.5h", 5400), ("1h30m", 5400), ("2D", 172800)])
def test_durations(text, seconds):
    assert duration(text) == seconds


def test_flags_may_stand_between_paths(runtop, old_log):
    first, second = old_log("a.log", steps(1, 5)), old_log("b.log", steps(1, 5))
    assert len(runtop("check", first, "--json", second).json["runs"]) == 2


def test_with_no_terminal_the_screen_prints_what_check_prints(runtop, old_log):
    old_log("a.log", steps(1, 5))
    assert "loss" in runtop("check").out
    assert runtop() == runtop("check")


def test_a_closed_pipe_ends_it_quietly(old_log):
    log = old_log("a.log", steps(1, 20_000))
    with subprocess.Popen(
        [*RUNTOP, "export", log], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 128 + signal.SIGPIPE)


def test_standard_input_is_a_run():
    done = subprocess.run([*RUNTOP, "export", "-"], input=steps(1, 3), capture_output=True, text=True)
    assert done.stdout.splitlines()[1] == "stdin,loss,loss,1,,3.9482"


def test_standard_input_that_has_ended_is_not_running_and_if_empty_is_no_run():
    said = [
        subprocess.run([*RUNTOP, "status", "-"], input=text, capture_output=True, text=True).stdout
        for text in (steps(1, 3), "")
    ]
    assert said == ["○ stdin stopped 3 loss 3.840\n", "no runs\n"]


@pytest.mark.parametrize(
    ("rest", "status", "err"),
    [
        ("check a.log >/dev/full", 2, "runtop: standard output: no space left on device\n"),
        ("export a.log >/dev/full", 2, "runtop: standard output: no space left on device\n"),
        ("export a.log >&-", 0, ""),
        ("watch --until-done <(cat a.log)", 0, ""),
        ("watch --until-done /dev/stdin <a.log", 0, ""),
    ],
)
def test_a_shells_redirections(old_log, tmp_path, rest, status, err):
    old_log("a.log", steps(1, 5) + "Training complete\n")
    command = ["bash", "-c", f'"$@" {rest}', "bash", *RUNTOP]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (status, err)


def test_a_deleted_current_folder_is_one_line_and_status_2(runtop, tmp_path):
    tmp_path.rmdir()
    outcome = runtop("check")
    assert (outcome.status, outcome.err) == (2, "runtop: .: no such file or directory\n")


def test_the_debug_log_names_versions_and_no_secret(old_log, tmp_path):
    log, debug = old_log("a.log", steps(1, 5)), tmp_path / "debug.txt"
    flags = ["--until-done", "--debug", debug, "--notify", "http://127.0.0.1:9/s3cret"]
    subprocess.run([*RUNTOP, "watch", log, *flags], check=True, timeout=60)
    said = debug.read_text()
    assert "textual" in said and "a.log" in said and "s3cret" not in said


def test_bash_completes_commands_and_flags(runtop):
    probe = 'COMP_WORDS=(runtop export --wi); COMP_CWORD=2; _shtab_runtop; echo "${COMPREPLY[@]}"'
    script = runtop("completion", "bash").out + probe
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "--wide\n"
