"""How much the readers of tables, documents and trackers take before they refuse.

The limits on facts hold for text logs too.
"""

MEGABYTE = 1 << 20

MAX_COLUMNS = 4096
MAX_ROW_BYTES = MEGABYTE
MAX_RUNS_PER_TABLE = 1000
MAX_LABELS = 10_000
MAX_DOCUMENT_BYTES = 64 * MEGABYTE
MAX_DOCUMENT_VALUES = 2_500_000
MAX_DOCUMENT_CELLS = 16_000_000
MAX_HISTORIES = 1000
MAX_NESTING = 64
MAX_RECORD_BYTES = 16 * MEGABYTE
MAX_EVENT_BYTES = 4 * MEGABYTE  # a larger one is an image, a video or a graph
MAX_PATH_LENGTH = 500  # of nested keys together, which every value under them repeats
MAX_FACTS = 1000
MAX_FACT_LENGTH = 2000
MAX_PROBLEMS = 10
MAX_STEP = 1 << 62
