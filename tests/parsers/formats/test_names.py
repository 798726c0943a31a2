from itertools import product

from runtop.parsers import names


def test_the_quick_test_of_an_extension_changes_no_answer(monkeypatch):
    run = "mlruns/1/" + "0f" * 16
    folders = ("", "runs/a/", f"{run}/", f"{run}/metrics/", f"{run}/params/a/", "plots/metrics/")
    stems = ("", "a", "hparams", "meta", "events.out.tfevents.1.host")
    paths = ["".join(parts) for parts in product(folders, stems, (".PNG", ".yaml", ".py", ".log", "bin"))]
    quick = list(map(names.could_be_log, paths))
    monkeypatch.setattr(names, "_NEVER_EXTENSIONS", frozenset())
    assert quick == list(map(names.could_be_log, paths))
