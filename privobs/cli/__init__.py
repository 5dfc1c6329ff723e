"""The privobs command."""
