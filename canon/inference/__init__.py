"""Running chains, checkpoints, and summaries of the posterior."""
