"""One spider a study."""
