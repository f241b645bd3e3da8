"""Size limits for input files. Each far exceeds real files; docs/formats.md lists them."""

MAX_TEXT_LENGTH = 100_000  # characters
MAX_TABLE_LINE_LENGTH = 10_000_000  # characters per line or quoted cell of a text file
MAX_JSON_VALUE_LENGTH = 100_000_000  # characters per JSON line or array element
MAX_HTML_PAGE_LENGTH = 20_000_000  # characters
MAX_JSON_DEPTH = 100
MAX_COLUMNS = 2_000
# A post takes more than a byte however it is compressed; blank and repeated lines do not. The
# allowance covers the 1,048,576 empty rows that a spreadsheet may save.
EXEMPT_LINE_COUNT = 1_500_000
# A sheet is loaded as a dense grid of 32 bytes a cell, from A1 to its last row and column.
EXEMPT_GRID_CELL_COUNT = 6_000_000
MAX_GRID_CELLS_PER_VALUE = 20
MAX_ARCHIVE_DEPTH = 3
MAX_UNCOMPRESSED_BYTES = 20 * 10**9
MAX_WORKBOOK_BYTES = 2 * 10**9  # uncompressed; a sheet is loaded into memory
# Tweets compress about 10:1. Above the exempt size, a far higher ratio is a decompression bomb.
MAX_COMPRESSION_RATIO = 200
COMPRESSION_RATIO_EXEMPT_BYTES = 100 * 10**6
