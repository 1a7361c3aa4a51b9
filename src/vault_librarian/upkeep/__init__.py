"""Looks after a vault: review, analytics and the schedule."""
