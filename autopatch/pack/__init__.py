"""The inside of `autopatch pack`. The command and the folder it writes are public; this is not.

`build` reads a library (`fatbin`, `compression`), chooses code objects (`cache`, `code_object`),
describes them (`manifest`) and replaces the earlier pack (`folder`).
"""
