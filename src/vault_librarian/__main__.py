"""`python -m vault_librarian` is the `librarian` command."""

from .cli import main

main()
