"""The plots' places in the window, with their headers, menus and buttons."""
