"""Projects on disk: their data, seeds, decisions and history, and the jobs that run in the background."""
