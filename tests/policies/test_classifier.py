import gc
import subprocess
import sys
import weakref

import pytest

from privobs.policies.classifier import classify
from privobs.policies.features import letters_of
from privobs.policies.sections import document_in
from tests.support.documents import COOKIES, GERMAN_PRIVACY, PRIVACY, SHOP, TERMS, framed, page_with

IMPRINT = """<h1>Impressum</h1><p>Angaben gemäß § 5 TMG: Farnweg Bücher GmbH, Farnweg 1, 12345 Beispielstadt. Vertreten
durch die Geschäftsführung. Registergericht: Amtsgericht Beispielstadt, HRB 0000. Umsatzsteuer-ID: DE000000000.</p>"""
GREEK_PRIVACY = """<h1>Πολιτική απορρήτου</h1><p>Επεξεργαζόμαστε τα προσωπικά σας δεδομένα μόνο με τη συγκατάθεσή σας.
Έχετε δικαίωμα πρόσβασης, διόρθωσης και διαγραφής των δεδομένων σας, καθώς και δικαίωμα καταγγελίας στην Αρχή Προστασίας
Δεδομένων. Υπεύθυνος επεξεργασίας είναι το βιβλιοπωλείο μας.</p>"""
FINNISH_TERMS = """<h1>Käyttöehdot</h1><p>Käyttämällä palvelua hyväksyt nämä ehdot. Palveluntarjoaja ei vastaa
välillisistä vahingoista, ja sillä on oikeus muuttaa ehtoja tai irtisanoa sopimus. Käyttäjä vastaa
tunnuksistaan. Sopimukseen sovelletaan Suomen lakia, ja riidat ratkaistaan käräjäoikeudessa.</p>"""


@pytest.mark.parametrize(
    ("inner", "kind", "lang"),
    [
        (PRIVACY, "privacy", "en"),
        (TERMS, "terms", "en"),
        (COOKIES, "cookies", "en"),
        (SHOP, "other", "en"),
        (GERMAN_PRIVACY, "privacy", "de"),
        (IMPRINT, "imprint", "de"),
        (GREEK_PRIVACY, "privacy", "el"),
        (FINNISH_TERMS, "terms", "fi"),
        (SHOP.replace("Fernway Books", "Privacy policy"), "other", "en"),
    ],
    ids=lambda value: value[:12].strip(),
)
def test_short_documents_are_told_apart_without_translation(inner, kind, lang):
    label = classify(page_with(framed(inner)))
    assert (label.kind, label.lang) == (kind, lang)
    assert label.confidence == max(label.probabilities.values())
    assert sum(label.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("html", ["", "<h1>404</h1>", "\0\ud800\x96", "隐私" * 500])
def test_a_page_with_nothing_to_read_is_no_document(html):
    assert classify(page_with(html)).kind == "other"


def test_languages_share_one_alphabet():
    assert bytes(letters_of("Политика  при\xadватности!")) == bytes(letters_of("polítika privatnosti"))


def test_a_page_is_classified_once_and_then_forgotten():
    page = page_with(framed(f"<h2>Terms of use</h2>{TERMS}<h2>Privacy policy</h2>{PRIVACY}"))
    assert classify(page) is classify(page)
    assert document_in(page, "privacy") is document_in(page, "privacy")
    reference = weakref.ref(page)
    del page
    gc.collect()
    assert reference() is None


def test_classifying_does_not_import_scikit_learn():
    script = (
        "import sys; from privobs.pages.page import Page; from privobs.policies.classifier import classify;"
        "classify(Page('', b'Hello')); print(sorted({'sklearn', 'scipy', 'pypdfium2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
