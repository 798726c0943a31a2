import runtop


def test_the_whole_validation_loss_comes_before_its_terms(tmp_path):
    lines = (f"epoch {n} loss 1.5 val_box_loss 0.{n} val_total_loss 2.{n}\n" for n in (1, 2))
    (tmp_path / "train.log").write_text("".join(lines))
    (run,) = runtop.read(tmp_path)
    assert run.metrics == ("loss", "val_total_loss", "val_box_loss")
