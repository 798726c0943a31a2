"""Names that are too long for their place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from runtop.tui.names import put_name, snug_name
from tests.tui.cluster import Cluster, healthy

LAYERS = [f"layers/{layer}/{part}_weight_rms" for layer in range(100) for part in ("attn", "mlp", "norm")]
SWEEP = [f"resnet50_imagenet_lr{lr}_cosine_warmup_seed{seed}" for lr in (0.1, 0.01, 0.001) for seed in (1, 2)]


@pytest.mark.parametrize("names", [LAYERS, SWEEP])
@pytest.mark.parametrize("width", range(16, 44, 3))
def test_names_that_differ_in_the_middle_still_differ(names, width):
    assert len({put_name(name, "", width, frozenset(names)).text for name in names}) == len(names)


@given(st.frozensets(st.text("ab/._ 1損…\x1b", max_size=30), min_size=1, max_size=6), st.integers(0, 24))
def test_a_name_fills_its_place_and_no_more(names, width):
    for name in names:
        padded, snug = put_name(name, "", width, names), snug_name(name, "", width, names)
        assert cell_len(padded.text) == padded.width == width
        assert cell_len(snug.text) == snug.width <= width


def test_wide_characters_leave_no_gap_at_the_cut():
    assert snug_name("訓練記録実験名前二千二十六", "", 12).text == "訓練…二十六"


@pytest.mark.parametrize("size", [(30, 12), (80, 24), (160, 45)])
def test_the_last_of_300_metrics_is_named_by_its_layer(look, size):
    cluster = Cluster().add("job", {name: [(1, 2.0), (2, 3.0)] for name in LAYERS})
    sitting = look(cluster, size).press("tab", "G")
    assert "99/norm" in sitting.text and "99/mlp" in sitting.text


def test_the_grid_stays_full_at_the_end_of_the_metrics(look):
    cluster = Cluster().add("job", {name: [(1, 2.0), (2, 3.0)] for name in LAYERS[:16]})
    sitting = look(cluster, (160, 45))
    full = sitting.text.count("└")
    assert sitting.press("tab", "G").text.count("└") == full == 12


def test_a_legend_uses_the_room_that_it_has(look):
    cluster = Cluster()
    for name in ("llama-sft-baseline-one", "llama-sft-candidate-two"):
        cluster.add(name, healthy(50))
    assert "1 llama-sft-baseline-one 4." in look(cluster, (40, 24)).press("space", "j", "v").text


def test_a_short_difference_leaves_room_for_the_start():
    names = frozenset({"roberta_base before", "roberta_base with flags before"})
    assert snug_name("roberta_base before", "", 15, names).text == "roberta_…before"
