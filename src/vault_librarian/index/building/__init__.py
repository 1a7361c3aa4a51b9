"""Turns notes into rows. A read of a current index imports none of it."""
