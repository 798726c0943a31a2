import subprocess
import sys

import pytest

from tests.parsers.formats import oversized


@pytest.mark.parametrize("case", oversized.CASES)
def test_past_a_limit_the_cause_is_named_and_memory_stays_small(case, pytestconfig):
    command = [sys.executable, "-m", oversized.__name__, case]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert [said for said in oversized.CASES[case][2] if said not in done.stdout] == []
