"""Running the document model on a corpus that no process can hold. `run.py` lists the stages."""
