"""The central area of the window: the plots with their headers, menus and buttons."""
