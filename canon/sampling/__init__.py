"""Running chains: checkpoints, executors, blocks, and the consensus of the samples."""
