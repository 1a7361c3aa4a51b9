"""Where a vault keeps its days and weeks: by the settings of its apps, and by its notes."""
