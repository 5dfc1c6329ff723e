"""Downloader middlewares, named in the settings and imported by nothing."""
