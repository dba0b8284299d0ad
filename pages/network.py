from canon.ui import shell
from canon.ui.explore import network
from canon.ui.inspect.focus import Focus

actions = shell.header("Network", "Who appears with whom. Click a link for its passages, or a name to centre on it.")
network.show(Focus.from_address(shell.project(), shell.result()), actions)
