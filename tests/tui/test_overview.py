import math
import re

import pytest
from msgspec.structs import replace

from runtop.model.alert import AlertChange
from runtop.model.snapshot import Problem
from tests.tui.cluster import NAN, NOW, OOM, SLOW, Cluster, busy_cluster, gpu, healthy

SIZES = [(30, 12), (40, 24), (79, 20), (80, 24), (120, 30), (160, 45)]


def listed(sitting):
    return [run.name for run in sitting.dashboard.scene.runs]


@pytest.mark.parametrize("size", SIZES)
def test_state_alert_loss_and_speed_show_at_every_size(look, size):
    text = " ".join(look(busy_cluster(), size).text.split())
    for wanted in (
        "NaN in grad_norm since step 540",
        "throughput down 40%",
        "● llama-sft",
        "2.545",
        "16.20k",
    ):
        assert wanted in text


def test_troubled_live_runs_come_first_and_then_the_most_recent(look):
    sitting = look(busy_cluster())
    assert listed(sitting) == ["llama-sft", "vit-large", "queued", "基线-模型", "old"]
    assert listed(sitting.press("o")) == ["llama-sft", "old", "queued", "vit-large", "基线-模型"]


def test_a_filter_applies_as_it_is_typed_and_escape_clears_it(look):
    sitting = look(busy_cluster()).press("/", *"fail")
    assert listed(sitting) == ["old"]
    assert "no run matches failq" in sitting.press("q", "enter").text
    assert len(listed(sitting.press("escape"))) == 5


def test_an_old_crash_has_a_banner_only_while_selected(look):
    sitting = look(busy_cluster(), (100, 30))
    assert "old: out of memory" not in sitting.text
    assert "old: out of memory" in sitting.press("G").text


def test_c_clears_banners_until_the_trouble_returns(look):
    cluster = busy_cluster()
    sitting = look(cluster, (80, 24)).press("c")
    assert NAN.message not in sitting.text
    assert NAN.message in sitting.press("a").text
    cluster.changes["news"] = (AlertChange(replace(NAN, active=False), "llama-sft", "llama-sft"),)
    assert NAN.message in sitting.press("escape").text


def test_a_pause_holds_the_values_but_not_the_banners(look):
    cluster = Cluster().add("job", {"loss": [(1, 2.5)]})
    sitting = look(cluster).press("p")
    cluster.add("job", {"loss": [(1, 2.5), (2, 1.25)]}, alerts=(NAN,))
    text = sitting.settle().text
    assert "PAUSED" in text and NAN.message in text and "1.250" not in text
    assert "1.250" in sitting.press("p").text


def test_only_what_is_visible_is_asked_for_among_1000_runs_and_500_metrics(look):
    cluster = Cluster()
    for number in range(1000):
        cluster.add(f"sweep-{number}", {"loss": [(1, 2.0)]}, "stopped", last_write=NOW - number)
    cluster.add("wide", {f"layer{number}/norm": [(1, 1.0), (2, number)] for number in range(500)})
    sitting = look(cluster, (160, 45)).press("tab", "G")
    assert "layer499/norm 499" in sitting.text
    assert len(sitting.view.curves) < 30 and len(sitting.view.details) <= 3
    assert "layer250/norm" in sitting.press("/", *"r250", "enter").text
    assert "sweep-999" in sitting.press("tab", "G").chosen


@pytest.mark.parametrize(("step", "percent"), [(4590, "80%"), (5739, "99%"), (5740, "100%")])
def test_progress_is_rounded_but_is_100_only_at_the_end(look, step, percent):
    assert f" {percent} " in look(Cluster().add("job", {"loss": [(step, 1.0)]}, total_steps=5740)).chosen


@pytest.mark.parametrize("size", SIZES)
def test_a_dropped_link_marks_its_runs_stale(look, size):
    cluster = Cluster().add("node2:job", healthy(50), eta_seconds=600, stale=True)
    cluster.changes = {"stale": True, "outages": (Problem("node2", "link lost"),)}
    sitting = look(cluster, size)
    assert "STALE" in sitting.text and "node2: link lost" in sitting.text
    assert sitting.chosen.startswith("▌?") and "10m" not in sitting.text


def test_loading_shows_its_progress(look):
    cluster = busy_cluster()
    cluster.changes["loading"] = 0.37
    assert all("loading 37%" in look(cluster, size).text for size in SIZES)


def test_eight_gpus_fit_a_side_pane_and_unknown_readings_are_blank(look):
    cluster = Cluster(8).add("job", healthy(50))
    cluster.gpus[1] = gpu(1, utilization=None, power=None, history=())
    cluster.gpus[2] = gpu(2, lost=True)
    cluster.gpus[3] = gpu(3, throttled=True, throttle_reasons=("thermal slowdown",))
    sitting = look(cluster, (40, 20))
    assert re.search(r"GPU 7 +90% .* 60/80G +66° +612W", sitting.text)
    assert sitting.line_with("GPU 1").split() == ["GPU", "1", "60/80G", "66°"]
    assert sitting.line_with("GPU 2") == "✖GPU 2 lost"
    assert sitting.line_with("GPU 3").startswith("▲")
    page = look(cluster, (160, 45)).click("GPU 3").text
    assert all(fact in page for fact in ("612/700W", "1980 MHz", "thermal slowdown", "pid 4003 python 60G"))


def test_ranks_and_phases_show_beside_the_gpus(look):
    sitting = look(busy_cluster(), (160, 45)).press("G")
    assert "GPU 7" in sitting.text and re.search("backward +75%", sitting.text)
    assert re.search(r"1 +188 +-12 +3.300 +16.00k +✖ oom", sitting.text)


def test_the_info_page_has_facts_files_the_job_and_the_best_value(look):
    text = look(busy_cluster()).press("i").text
    for fact in (
        "batch_size  32",
        "llama-sft.log",
        "job 4321 running on node[1-2], 2h00m left",
        "2.855 at step 600",
    ):
        assert fact in text


def test_a_key_asks_for_the_gpus_of_the_selected_job(look):
    sitting = look(busy_cluster())
    assert sitting.press("J").view.job_gpus == "4321"
    assert sitting.press("J").view.job_gpus is None
    assert "job 4322 is not running" in sitting.press("j", "j", "J").text


def test_skipped_files_are_counted_and_explained(look):
    assert "permission denied" in look(busy_cluster()).click("1 file skipped").text


def test_nan_is_a_mark_in_a_sparkline(look):
    points = [(1, 3.0), (2, 2.0), (3, math.nan), (4, 1.0)]
    assert re.search(
        "loss +1 +▇+▄+×+▁+$", look(Cluster().add("job", {"loss": points}), (40, 8)).line_with("loss")
    )


def test_a_narrow_banner_keeps_its_evidence_beside_a_long_name(look):
    slow = replace(SLOW, metric="samples_per_sec", detail="samples_per_sec 2046 to 680.7")
    cluster = Cluster().add("a-very-long-name-for-a-run", healthy(600), alerts=(NAN, slow), total_steps=5740)
    sitting = look(cluster, (40, 24))
    assert sitting.line_with("last good 1187 at 539").startswith("   a-v")
    assert sitting.line_with("2046 to 680.7").startswith("   a-v")
    assert " 600  10%" in sitting.chosen


def test_a_run_without_metrics_shows_its_facts(look):
    cluster = Cluster().add("shapes", {}, "stopped", detail={"facts": {"parameters": 1_234_567}})
    assert "no metrics · parameters 1,234,567" in look(cluster, (80, 24)).text


def test_the_list_of_alerts_keeps_its_place_over_a_visit_to_one(look):
    sitting = look(Cluster().add("job", healthy(600), alerts=(NAN, SLOW)))
    assert SLOW.message in sitting.press("a", "j", "enter", "escape").chosen


def test_a_flag_stands_apart_from_the_keys(look):
    cluster = Cluster().add("job", healthy(5))
    cluster.changes["loading"] = 0.81
    assert all(" loading 81%" in look(cluster, (width, 12)).lines[-1] for width in range(30, 60))


def test_arrows_move_while_a_filter_is_typed(look):
    sitting = look(busy_cluster()).press("/", *"run", "down", "n")
    assert "vit-large" in sitting.chosen and "filter runs: runn" in sitting.text


def test_a_banner_names_an_exception_once(look):
    crash = replace(NAN, message="ImportError at step 3", detail="ImportError: No module named torch")
    sitting = look(Cluster().add("job", {}, alerts=(crash,)), (40, 24))
    assert sitting.text.count("ImportError") == 1 and "No module named torch" in sitting.text


def test_a_ranks_trouble_is_named_whole_or_by_its_glyph(look):
    cluster = busy_cluster(gpus=0)
    cluster.runs["old"] = replace(cluster.runs["old"], alerts=(replace(OOM, kind="straggler"),))
    assert "straggler" in look(cluster, (160, 45)).press("G").line_with("-12")
    narrow = look(cluster, (80, 30)).press("G").line_with("-12")
    assert "✖" in narrow and "…" not in narrow
