"""Files as bytes: where they come from, what kind they are, how large they may be, and writing them safely."""
