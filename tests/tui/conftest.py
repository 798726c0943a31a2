from contextlib import ExitStack, closing

import pytest

from runtop.model.options import Options
from runtop.monitor.monitor import Monitor
from tests.tui.cluster import NOW
from tests.tui.sitting import Sitting


@pytest.fixture
def look():
    """At a scripted cluster."""
    return lambda cluster, size=(120, 40): Sitting(cluster, size, lambda: NOW)


@pytest.fixture
def read(tmp_path):
    """The test's folder, through a real monitor."""
    with ExitStack() as stack:

        def sit(size=(120, 40)):
            options = Options((str(tmp_path),), follow=False)
            monitor = stack.enter_context(closing(Monitor(options, sample=False)))

            def answer(view):
                monitor.snapshot(view)
                while monitor.poll(0.1) == 0 or not monitor.loaded:
                    monitor.snapshot(view)
                return monitor.snapshot(view)

            return Sitting(answer, size)

        yield sit
