"""Running on a corpus that no process can hold, one block of names at a time. `run.py` lists the stages."""
