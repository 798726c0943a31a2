"""How much the text reader takes and remembers."""

MAX_LINE_BYTES = 256 << 10
MAX_NUMBERS_IN_LINE = 4096
MAX_NAME_LENGTH = 100
MAX_STREAMS = 4096  # kinds of line with metrics in one run, each rank's counted apart
MAX_CANDIDATES = 512  # kinds of line that may yet turn out to hold metrics
MAX_HELD_ROWS = 1000  # lines that wait for a later one to give them a meaning
MAX_CANDIDATE_ROWS = 64
MAX_STEP = float(1 << 53)  # a text log's counts are floats, and exact only up to here
MAX_SEARCHED = 20_000  # characters of a line, by a pattern from the configuration
