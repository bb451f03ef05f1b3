"""How an analysis is asked for, cached and handed to the worker."""
