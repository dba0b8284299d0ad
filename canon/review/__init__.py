"""Work on a finished table: questions, look-up and adding mentions."""
