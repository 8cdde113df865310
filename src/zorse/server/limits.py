"""What one request may hold, and how many may wait."""

BODY_BYTES = 64 << 20
ITEMS = 1024  # in a batch; also examples, and items to adapt or calibrate on
CLASSES = 1000
DESCRIPTIONS = 20  # of a class
TEXT_CHARACTERS = 100_000
TABLE_ROWS = 20_000
ANSWER_COLUMNS = 20  # in results that are written as CSV
WAITING = 64  # requests
