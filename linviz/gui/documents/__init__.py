"""Files in and out: open, save, import and export."""
