"""How each kind of figure is drawn. A figure is drawn again when its module here changes."""
