"""Hold the corpus scorer's JSON, on standard input, to a floor. Raise it whenever the score rises."""

import json
import sys

FEWEST_CASES_READ_RIGHT = 110
MOST_INCIDENTS_MISSED = 0
MOST_CASES_WITH_FALSE_ALARMS = 0

results = json.load(sys.stdin)
for result in results:
    for fault in ("misread", "missed", "false_alarms"):
        if result[fault]:
            print(f"{result['case']}: {fault}: {', '.join(result[fault])}")
read_right = sum(not result["misread"] for result in results)
missed = sum(len(result["missed"]) for result in results)
false_alarms = sum(bool(result["false_alarms"]) for result in results)
print(f"corpus: {read_right} of {len(results)} read right, {missed} missed, {false_alarms} with false alarms")
if (
    read_right < FEWEST_CASES_READ_RIGHT
    or missed > MOST_INCIDENTS_MISSED
    or false_alarms > MOST_CASES_WITH_FALSE_ALARMS
):
    sys.exit("below the floor")
