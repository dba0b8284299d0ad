"""Work that goes on outside the page: jobs, their processes and their cluster."""
