"""Renders Templater's tags: the part of JavaScript that works out dates and text, and no more."""
