from runtop.alerts.machine.gpus import GpuJudge
from runtop.model.alert import Alert
from runtop.model.alert_settings import AlertSettings
from runtop.model.machine import Gpu, Host

HOT = {"throttled": True, "throttle_reasons": ("thermal",), "temperature": 91, "sm_clock": 840}
IDLE = {"utilization": 0}
SLOW = Alert("slow", "throughput_drop", "warning", True, "throughput down 45%")


class Machine:
    """Three GPUs, read every two seconds; the run "a" holds the first two."""

    def __init__(self, **settings):
        self.judge = GpuJudge(AlertSettings(**settings))
        self.running = {"a": ("GPU-0", "GPU-1")}
        self.now = 1000.0
        self.histories = [(), (), ()]

    def read(self, seconds, changes=None):
        for _ in range(seconds // 2):
            fields = [{"utilization": 96} | (changes or {}).get(index, {}) for index in range(3)]
            for index, each in enumerate(fields):
                self.histories[index] = (*self.histories[index][-59:], each["utilization"])
            gpus = [
                Gpu("h", index, f"GPU-{index}", history=self.histories[index], **each)
                for index, each in enumerate(fields)
            ]
            self.judge.observe(Host("h", tuple(gpus)), self.running, self.now)
            self.now += 2
        return self

    def said(self, run=None):
        return [(alert.message, alert.active) for alert in self.judge.alerts(run)]


def test_a_held_gpu_that_does_nothing_is_one_alert_until_it_works():
    machine = Machine().read(60).read(298, {1: IDLE, 2: IDLE})
    assert machine.said("a") == []
    (first,) = machine.read(10, {1: IDLE, 2: IDLE}).judge.alerts("a")
    assert (first.kind, first.message, first.time) == ("gpu_idle", "GPU 1 idle for 5m", 1060)
    (later,) = machine.read(320, {0: IDLE, 1: IDLE}).judge.alerts("a")
    assert (later.key, later.message, later.time) == (first.key, "GPUs 0, 1 idle for 5m", 1060)
    assert machine.read(2).said("a") == [(later.message, False)]
    assert machine.said() == []


def test_the_idle_alert_ends_with_its_run():
    machine = Machine(gpu_idle_after=10).read(20, {0: IDLE})
    machine.running = {}
    assert machine.read(2, {0: IDLE}).said("a") == [("GPU 0 idle for 18s", False)]


def test_bursts_unknown_use_stale_readings_and_clock_steps_are_not_idleness():
    machine = Machine()
    for _ in range(3):
        machine.read(200, {0: IDLE}).read(2)
    machine.read(400, {0: {"utilization": None}, 1: IDLE | {"stale": True}}).read(4, {0: IDLE})
    machine.now += 3600
    assert machine.read(4, {0: IDLE}).said("a") == []


def test_the_power_cap_and_a_moment_of_heat_are_no_alert():
    machine = Machine().read(100, {0: {"throttle_reasons": ("power cap",)}})
    assert machine.read(4, {0: HOT}).read(100).read(8, {0: HOT}).read(10).said() == []


def test_throttling_that_comes_and_goes_is_one_alert():
    machine = Machine().read(2)
    for _ in range(10):
        machine.read(4, {2: HOT}).read(20)
    (alert,) = machine.judge.alerts(None)
    assert (alert.message, alert.detail, alert.active) == (
        "GPU 2 thermally throttled",
        "91 °C, 840 MHz",
        True,
    )
    assert machine.read(60).said() == [("GPU 2 thermally throttled", False)]
    again = machine.read(20, {2: HOT}).judge.alerts(None)
    assert [each.active for each in again] == [False, True] and again[1].key != alert.key


def test_a_single_reading_shows_a_lost_and_a_throttled_gpu_unless_muted():
    broken = {0: {"lost": True, "utilization": None}, 1: {"throttled": True}}
    alerts = Machine().read(2, broken).judge.alerts(None)
    assert [(alert.severity, alert.message) for alert in alerts] == [
        ("critical", "GPU 0 is lost"),
        ("warning", "GPU 1 throttled by the hardware"),
    ]
    assert Machine(mute_kinds=("gpu_lost", "gpu_throttle")).read(2, broken).said() == []


def test_a_slowdown_says_what_changed_on_the_runs_own_gpus():
    def explained(changes):
        return Machine().read(300).read(120, changes).judge.explain("a", SLOW).message.partition("; ")[2]

    starved = {"utilization": 31}
    assert explained({1: HOT}) == "GPU 1 thermally throttled"
    assert explained({0: starved, 1: starved}) == "GPU use fell from 96% to 31%"
    assert explained({1: starved}) == "use of GPU 1 fell from 96% to 31%"
    assert explained({0: {"utilization": 88}, 2: HOT | starved}) == ""


def test_a_slowdown_is_explained_within_seconds_and_for_as_long_as_it_lasts():
    starved = {"utilization": 31}
    machine = Machine().read(60).read(4, {0: starved | HOT, 1: starved})
    said = "throughput down 45%; GPU 0 thermally throttled; GPU use fell from 96% to 31%"
    assert machine.judge.explain("a", SLOW).message == said
    assert machine.read(3600, {0: starved | HOT, 1: starved}).judge.explain("a", SLOW).message == said


def test_a_gpu_that_always_worked_in_bursts_has_not_fallen():
    machine = Machine()
    for _ in range(30):
        machine.read(6).read(4, {0: IDLE})
    assert machine.judge.explain("a", SLOW) == SLOW


def test_an_observation_stays_with_its_own_alert():
    machine = Machine().read(20, {0: HOT})
    past = Alert("past", "throughput_drop", "warning", False, "throughput down 60%")
    nan = Alert("nan", "nonfinite", "critical", True, "NaN")
    assert [machine.judge.explain("a", alert) for alert in (past, nan)] == [past, nan]
    during = machine.judge.explain("a", SLOW)
    assert during.evidence == {"gpu_observation": "GPU 0 thermally throttled"}
    assert machine.read(100).judge.explain("a", SLOW) == during
