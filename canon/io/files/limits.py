"""How much input Canon accepts. Anything past a limit is refused before it is parsed."""

MOST_FILE_BYTES = 2_000_000_000
MOST_ARCHIVE_BYTES = 2_000_000_000  # what a zip, an Excel workbook or a Parquet file may expand to
MOST_FILES = 200_000  # in a folder or a zip
MOST_PAGES = 50_000  # in one PDF
MOST_COLUMNS = 2_000
MOST_CELLS = 200_000_000  # rows times columns
MOST_MENTION_CHARACTERS = 1_000
MOST_TITLE_ROWS = 50  # above the header
