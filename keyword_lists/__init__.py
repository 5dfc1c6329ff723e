"""One data file a language: link keywords and button words."""
