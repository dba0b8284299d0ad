from canon.ui import shell
from canon.ui.explore import profile
from canon.ui.inspect.focus import Focus

shell.header("Profile", "Who a row is, who it appears with, and where the documents say so.")
profile.show(Focus.from_address(shell.project(), shell.result()))
