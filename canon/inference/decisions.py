"""The functions that make decisions, which are also attributes of `canon`."""

from canon import fix_cell, keep_apart, mark_junk, mentions_of, merge_rows, move_mentions, rename_row, split_row

__all__ = [
    "fix_cell",
    "keep_apart",
    "mark_junk",
    "mentions_of",
    "merge_rows",
    "move_mentions",
    "rename_row",
    "split_row",
]
