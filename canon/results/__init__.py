"""The table of entities, the frames that show it, and the decisions that edit it."""
