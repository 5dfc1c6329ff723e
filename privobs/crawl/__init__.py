"""What spiders share."""
