"""What a prompt recalls: past records that bear on it, or more often nothing.

A hook asks `prompts.has_subject` first, which needs no index, and only then `reminder.remind`.
"""
