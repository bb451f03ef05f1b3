"""Tables and scenes in; scenes, tables and scripts out."""
