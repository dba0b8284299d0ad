"""The fitted model of a table whose other columns were evidence. It scores further records by all of them.

Other packages import it from here, because they may not import a model's own package.
"""

from canon.models.document.sheets.fitted import FittedSheet, Matches

__all__ = ["FittedSheet", "Matches"]
