from canon.ui import shell
from canon.ui.explore import reader
from canon.ui.inspect.focus import Focus

shell.header("Reader", "Each name and description has the colour of its row. Click one to check or correct it.")
reader.show(Focus.from_address(shell.project(), shell.result()))
