"""The stated limits on input size. Each is far above real use, and is checked before the work."""

from probanda.errors import InputError

FILE_BYTES = 1_000_000_000
ROWS = 20_000_000
COLUMNS = 21_000
SHEET_CELLS = 30_000_000
FEATURES = 1_000
MEASURED_FEATURES = 20_000
ITEMS_PER_EXAMINER = 5_000
EXAMINERS = 100_000
CONDITIONS = 200
LEVELS = 20
CROSSED_ITEMS = 500_000
CROSSED_ITEMS_BY_DEFAULT = 25_000
MODEL_BYTES = 100_000_000
LOGO_BYTES = 5_000_000
UPLOAD_BYTES = 200_000_000
PROCEDURE_BYTES = 50_000_000


def check(where: str, count: float, limit: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"{where}: {count:,.0f} {unit} is past the limit of {limit:,}. "
            "Check the input, or analyse a part of it."
        )
