"""How large an input may be. Each limit is checked before the work that it bounds."""

from pestolab.errors import InputError

MAX_BYTES = 500_000_000
MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 100_000_000
MAX_PIXELS = 64_000_000
MAX_GRID_CELLS = 25_000_000


def check_limit(subject: str, amount: int, limit: int, unit: str) -> None:
    """Refuse `subject` if it has more than `limit` of `unit`."""
    if amount > limit:
        raise InputError(f"{subject} has {amount:,} {unit}; the limit is {limit:,}")


def check_table_size(subject: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    check_limit(subject, rows, MAX_ROWS, "rows")
    check_limit(subject, columns, MAX_COLUMNS, "columns")
    check_limit(subject, rows * columns, MAX_CELLS, "cells")
