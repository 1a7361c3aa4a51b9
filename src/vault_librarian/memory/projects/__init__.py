"""Projects: what one is, which one a call is about, and how one is listed and saved."""
