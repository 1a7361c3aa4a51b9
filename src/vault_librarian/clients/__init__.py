"""Set-up, hooks and caps for each assistant."""
