"""Playwright: launching, observing, and operating banners and forms."""
