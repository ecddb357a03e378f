"""What each job can be told, defined once.

The library's keywords, the command line, the provenance and procedure files all come from these
classes. They import nothing heavy, so that ``--help`` starts at once.
"""
