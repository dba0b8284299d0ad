from canon.ui import shell

shell.header("Review", "")
