"""A page with no form and no link of its own, and enough text to be neither an empty shell nor a consent wall."""

from tests.support.banners import ARTICLE

STYLE = "<style>.over{position:fixed;left:0;right:0;bottom:0;background:#eee}</style>"


def page(body="", script=""):
    return f'<!doctype html><meta charset="utf-8"><title>Shop</title>{STYLE}{ARTICLE}{body}<script>{script}</script>'
