"""One parsed page: text, links, language and main content."""
