"""The checks of links: which are broken or ambiguous, what they may mean, and the edits."""
