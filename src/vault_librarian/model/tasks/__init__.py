"""Tasks as the Tasks plugin, the Kanban plugin and Logseq write them."""
