from tests.support import loss_at, steps


def test_a_large_log_is_judged_from_its_end(runtop, old_log):
    old_log("big.log", steps(1, 100_000), age=0)
    assert runtop("status").out == f"● big 100,000 loss {loss_at(100_000):.3f}\n"


def test_trouble_older_than_the_end_of_a_large_log_is_not_given_a_false_date(runtop, old_log):
    old_log("big.log", steps(1, 10) + "".join(f"step={step} loss=nan\n" for step in range(11, 20_000)), age=0)
    assert runtop("status").out.endswith(" or earlier\n")


def test_a_large_log_whose_end_tells_nothing_is_still_a_run(runtop, old_log):
    old_log("big.log", steps(1, 10) + "The data loader is slow to answer\n" * 150_000, age=0)
    assert runtop("status").out == "● big\n"


def test_a_named_run_is_found_behind_many_newer_files(runtop, old_log):
    for number in range(30):
        old_log(f"job{number}.log", steps(1, 3), age=number)
    assert runtop("status", "--run", "job29").out.startswith("● job29")


def test_live_trouble_comes_first_and_old_trouble_does_not(runtop, old_log):
    broken = steps(1, 20) + "".join(f"step={step} loss=nan tok_s=1000\n" for step in range(21, 30))
    old_log("last-month.log", broken)
    old_log("well.log", steps(1, 20), age=0)
    assert runtop("status").out.startswith("● well")
    old_log("ill.log", broken, age=1)
    assert runtop("status").out == "✖ ill NaN in loss since step 21 +1\n"
    assert runtop("status", "--tmux").out.startswith("#[fg=white,bg=red")


def test_a_name_is_no_tmux_format(runtop, old_log):
    old_log("#(id)#[bold].log", steps(1, 5))
    line = runtop("status", "--tmux").out
    assert "(id)" in line and "#" not in line


def test_an_empty_folder_is_no_error(runtop):
    outcome = runtop("status")
    assert (outcome.status, outcome.out) == (0, "no runs\n")
