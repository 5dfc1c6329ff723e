"""Which sites to visit, and how they may be reached."""
