from datetime import UTC, datetime, timedelta

import pytest
from babel.dates import format_date, format_timedelta

from privobs.languages import LANGUAGES
from privobs.policies.volatile import steady, without_dates
from privobs.policies.wording import Snapshot, plain_text, same_place, same_wording

FIRST, SECOND = datetime(2024, 3, 9, 12, tzinfo=UTC), datetime(2025, 4, 21, 12, tzinfo=UTC)
BODY = "# Privacy\n\nWe keep your personal data for as long as the law requires, and then we erase all of it.\n\n"


def same(old, new):
    return same_wording(Snapshot(BODY + old, FIRST), Snapshot(BODY + new, SECOND))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[Opt out](https://a.test/out?token=1a)", "[Opt out](https://a.test/out?token=2b)"),
        ("See https://a.test/out?sid=1a now", "See https://a.test/out?sid=2b now"),
        ("[Write to us](https://a.test/cdn-cgi/l/email-protection#1f2e)", "Write to us"),
        ("We share  nothing\nwith anyone.", "We share nothing with\xa0anyone."),
        ("## Your rights\n\n* access\n* erasure", "**YOUR RIGHTS**\n\n  1. access\n  2. erasure"),
        ("|Name|Purpose|\n| --- | --- |\n|sid|Log-in|", "Name Purpose\n\nsid Log-in"),
        ('The "Site" - it\'s ours', "The “Site” – it’s ours"),
        ("Last updated: March 9, 2024", "Last updated: April 21, 2025"),
        ("As of Saturday, 9th of March 2024 at 1:05 pm.", "As of Monday, 21st of April 2025 at 11:59 am."),
        ("Generated 2024-03-09 12:00:01", "Generated 2025-04-21 12:00:44"),
        ("Printed 03/09/24", "Printed 04/21/25"),
        ("Printed in Auckland on 10.03.2024", "Printed in Auckland on 22.04.2025"),
        ("In force since 9 March 2024. Printed 09.03.2024", "In force since 9 March 2024. Printed 21.04.2025"),
        ("For 1-2 years, 10 000 users", "For 1 – 2 years, 10000 users"),
        ("For ~~30~~ 90 days", "For 90 days"),
        ("Updated over a week ago", "Updated yesterday"),
        (
            "This policy was last updated 9 days ago. It binds us.",
            "This policy was last updated 2 months ago. It binds us.",
        ),
        ("By Ann · 1,204 views · 3 comments", "By Ann · 1.3k views · 4 comments"),
        ("0 out of 1 found this helpful", "43 out of 60 found this helpful"),
        ("41 von 57 fanden dies hilfreich", "43 von 60 fanden dies hilfreich"),
        ("Liczba wyświetleń: 512", "Liczba wyświetleń: 530"),
        ("This page has been viewed 99 times.", "This page has been viewed 104 times."),
        ("|a|1|\n| --- | --- |\n|b|2|\n||3|", "|b|2|\n| --- | --- |\n||3|\n|a|1|"),
        ("© 2010-2024 Fernway", "© 2010-2025 Fernway"),
        ("Your ID: 0f8fad5b-d9cb-469f-a165-70867728950e", "Your ID: 7c9e6679-7425-40de-944b-e07fc1f90ae7"),
    ],
)
def test_noise_is_no_change_of_wording(old, new):
    assert same(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("We do not sell data.", "We do sell data."),
        ("We keep it 30 days.", "We keep it 90 days."),
        ("For 1-2 years", "For 12 years"),
        ("For 1–2 years", "For 1 2 years"),
        ("For 30¹ days", "For 301 days"),
        ("If you are >16", "If you are 16"),
        ("Write to data-office@a.test", "Write to dataoffice@a.test"),
        ("We never sell data.", "We ~~never~~ sell data."),
        ("We erase accounts last updated 24 months ago.", "We erase accounts last updated 36 months ago."),
        ("Comments: 30 days", "Comments: 90 days"),
        ("You may post 5 comments.", "You may post 2 comments."),
        ("Votes are helpful for 2 years", "Votes are helpful for 5 years"),
        ("|a|1 day|\n|b|1 year|", "|b|1 day|\n|a|1 year|"),
        ("|Needed||\n|a|1|\n|Ads||\n|b|2|", "|Needed||\n|b|2|\n|Ads||\n|a|1|"),
        ("|a|1|\n||sold|\n|b|2|", "|a|1|\n|b|2|\n||sold|"),
        ("A fee of 1.5%", "A fee of 15%"),
        ("[Google](https://a.test/)", "[Meta](https://a.test/)"),
        ("Write to dpo@a.test", "Write to legal@a.test"),
        ("In force since 9 January 2024", "In force since 21 January 2025"),
        ("In force since 1 May 2018", "In force since 21 April 2025"),
        ("On 9 March 2024 we sell nothing", "On 21 April 2025 we sell everything"),
        ("Account 1234567890123456", "Account 6543210987654321"),
        ("Shared:\n\n* name\n\nKept:\n\n* age", "Shared:\n\n* age\n\nKept:\n\n* name"),
    ],
)
def test_a_small_edit_is_one(old, new):
    assert not same(old, new)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_todays_date_is_recognised_in_every_language(lang):
    for style in ("short", "medium", "long"):
        written = [format_date(day, style, lang) for day in (FIRST, SECOND)]
        rest = [without_dates(text, (FIRST, SECOND), lang) for text in written]
        assert rest[0] == rest[1], written


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_documents_age_is_recognised_in_every_language(lang):
    for days in (1, 3, 14, 200, 800):
        assert not steady(format_timedelta(timedelta(-days), add_direction=True, locale=lang), (), lang)


@pytest.mark.parametrize(
    ("lang", "note", "rule"),
    [
        ("de", "Zuletzt aktualisiert vor über einem Jahr", "Wir löschen, was Sie vor 3 Jahren bestellt haben."),
        ("fr", "Mis à jour il y a 7 mois", "Nous effaçons les commandes passées il y a 7 mois."),
        ("fi", "Päivitetty 2 viikkoa sitten", "Poistamme 2 vuotta sitten tehdyt tilaukset."),
        ("ru", "Просмотров: 1 204", "Комментарии: 30 дней"),
    ],
)
def test_a_note_on_age_or_visits_is_told_from_a_rule(lang, note, rule):
    assert (steady(note, (), lang), steady(rule, (), lang)) == ("", rule)


def test_a_link_that_never_closes_does_not_swallow_the_next():
    assert plain_text("[a](" * 3 + "[b](https://a.test/)") == "a](a](a](b"


def test_plain_text_keeps_what_was_escaped():
    assert plain_text("## A **bold** [link](https://a.test/x)\n\n2 \\* 3 \\[a\\](b)\n") == "A bold link\n2 * 3 [a](b)"


@pytest.mark.parametrize(
    ("url", "is_same"),
    [
        ("http://www.a.test/legal/?page=3", True),
        ("https://a.test/legal?sid=9f8e7d6c5b4a&page=3", True),
        ("https://a.test/legal;jsessionid=AB12?page=3&utm_source=footer", True),
        ("https://a.test/legal?page=4", False),
        ("https://a.test/privacy?page=3", False),
        ("https://group.test/legal?page=3", False),
    ],
)
def test_only_another_page_is_a_move(url, is_same):
    assert same_place("https://a.test/legal?page=3", url) is is_same
