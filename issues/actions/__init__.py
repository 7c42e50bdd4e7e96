"""One function per write, shared by pages, the API, imports and the worker."""
