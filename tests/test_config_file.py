import codecs

import pytest

from runtop.config_file import load_config
from runtop.model.options import UsageError
from tests.support import steps

# Version 1 of the format. It must open unchanged in every later release.
VERSION_1 = """\
version = 1

[[patterns]]
regex = '^#(?P<step>\\d+) -> (?P<score>\\S+)'

[metrics.score]
role = "reward"
rename = "récompense"

[metrics."tok*"]
hide = true

[alerts]
stall_after = 600
mute_kinds = ["grad_spike"]
mute_metrics = ["debug/*"]

[[alerts.custom]]
name = "too high"
metric = "loss"
above = 100
"""


def metrics_of(outcome):
    return {metric["name"]: metric["role"] for run in outcome.json["runs"] for metric in run["metrics"]}


def test_patterns_roles_renaming_and_hiding(runtop, old_log):
    old_log("logs/a.log", steps(1, 9))
    old_log("logs/b.log", "".join(f"#{step} -> {step / 4}\n" for step in range(1, 9)))
    outcome = runtop("check", "logs", "--json", "--config", old_log("c.toml", VERSION_1))
    assert metrics_of(outcome) == {"loss": "loss", "récompense": "reward"}


def test_the_users_file_is_used_and_a_watched_folders_is_not(runtop, old_log, monkeypatch, tmp_path):
    old_log("a.log", steps(1, 9))
    for name in ("config.toml", "runtop.toml", "runtop/config.toml", "home/runtop/config.toml"):
        old_log(name, "[metrics.loss]\nhide = true")
    assert "loss" in metrics_of(runtop("check", "--json"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    assert "loss" not in metrics_of(runtop("check", "--json"))


def test_a_role_in_the_config_chooses_the_main_loss(runtop, old_log):
    old_log("a.log", "".join(f"step={step} loss=2.5 ce=1.5\n" for step in range(1, 9)))
    outcome = runtop("check", "--json", "--config", old_log("c.toml", "[metrics.ce]\nrole = 'loss'"))
    assert metrics_of(outcome) == {"ce": "loss", "loss": None}


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + VERSION_1.encode(),
        VERSION_1.replace("\n", "\r\n").encode("utf-16"),
        VERSION_1.replace("\n", "\r").encode(),
        VERSION_1.rstrip().encode("latin-1"),
    ],
)
def test_files_as_people_save_them(old_log, data):
    assert load_config(str(old_log("saved.toml", data))) == load_config(str(old_log("clean.toml", VERSION_1)))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[alerts]\nstall_afer = 3", ["alerts", "unknown key `stall_afer`"]),
        ("[alerts]\nspike_factor = 0.5", ["alerts.spike_factor", "> 1"]),
        ("[metrics.acc]\nrole = 'score'", ['metrics."acc".role', "'score'"]),
        ("[[patterns]]\nregex = '(?P<a>'", ["patterns[0]", "unterminated"]),
        ("[[patterns]]\nregex = 'loss (.*)'", ["patterns[0]", "named group"]),
        ("version = 2", ["version", "not 2"]),
        ("a = [", ["Invalid value"]),
        ("a = " + "[" * 5000, ["nested too deeply"]),
    ],
)
def test_a_bad_file_names_the_key_and_the_cause(old_log, text, words):
    with pytest.raises(UsageError) as raised:
        load_config(str(old_log("bad.toml", text)))
    assert all(word in str(raised.value) for word in ["bad.toml", *words]), raised.value
