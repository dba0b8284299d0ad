from canon.ui import shell

shell.header("Seeds", "")
