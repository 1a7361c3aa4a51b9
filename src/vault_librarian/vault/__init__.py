"""The folder on disk: settings, periods, visibility, link resolution, the writer, history."""
