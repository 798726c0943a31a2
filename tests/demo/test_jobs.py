from runtop.demo.jobs import simulate


def runs_after(seconds, runtop, folder):
    with simulate(folder, head_start=seconds):
        pass
    runs = runtop("check", folder, "--json").json["runs"]
    return {run["name"]: run for run in runs}


def active(run):
    return {alert["kind"] for alert in run["alerts"] if alert["active"] and alert["severity"] != "info"}


def test_the_demo_starts_calm_with_a_loss_from_every_format(runtop, tmp_path):
    runs = runs_after(0, runtop, tmp_path)
    assert {name: (run["state"], active(run)) for name, run in runs.items()} == {
        **dict.fromkeys(("llama-sft", "vit-large", "unet-seg", "whisper-ft"), ("running", set())),
        "llama-base": ("finished", set()),
        "llama-long": ("failed", {"oom"}),
    }
    assert all(any(metric["role"] == "loss" for metric in run["metrics"]) for run in runs.values())


def test_within_20_seconds_one_job_slows_down_and_one_goes_nan(runtop, tmp_path):
    runs = runs_after(18, runtop, tmp_path)
    assert active(runs["llama-sft"]) == {"nonfinite"}
    assert active(runs["vit-large"]) == {"throughput_drop"}
    assert not active(runs["unet-seg"]) | active(runs["whisper-ft"])


def test_it_says_that_it_is_simulated(runtop, monkeypatch):
    monkeypatch.setattr("os.isatty", lambda _: False)
    outcome = runtop("demo")
    assert "simulated" in outcome.out and "llama-sft" in outcome.out
