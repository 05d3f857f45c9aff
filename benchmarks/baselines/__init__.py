"""How well `auto` and the tuned boosters predict, against peers."""
