"""What runs when a client fires a hook: the start context, recall and capture."""
