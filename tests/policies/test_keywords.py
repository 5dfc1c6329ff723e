import subprocess
import sys

import pytest

from privobs.languages import LANGUAGES
from privobs.policies.keywords import score_link, score_text, types_named

FOOTERS = {
    "bg": ("Политика за поверителност", "Общи условия"),
    "bs": ("Pravila o privatnosti", "Uslovi korištenja"),
    "ca": ("Política de privadesa", "Condicions d'ús"),
    "cs": ("Ochrana osobních údajů", "Obchodní podmínky"),
    "cy": ("Hysbysiad preifatrwydd", "Telerau ac amodau"),
    "da": ("Persondatapolitik", "Handelsbetingelser"),
    "de": ("Datenschutzerklärung", "AGB"),
    "el": ("ΠΟΛΙΤΙΚΗ ΑΠΟΡΡΗΤΟΥ", "Όροι χρήσης"),
    "en": ("Privacy Notice", "T&Cs"),
    "es": ("Aviso de privacidad", "Términos y condiciones"),
    "et": ("Isikuandmete töötlemine", "Kasutustingimused"),
    "eu": ("Pribatutasun-politika", "Erabilera-baldintzak"),
    "fi": ("Tietosuojaseloste", "Käyttöehdot"),
    "fr": ("Données personnelles", "C.G.U."),
    "gl": ("Política de privacidade", "Condicións de uso"),
    "hr": ("Zaštita osobnih podataka", "Opći uvjeti"),
    "hu": ("Adatkezelési tájékoztató", "ÁSZF"),
    "is": ("Persónuverndarstefna", "Notkunarskilmálar"),
    "it": ("Informativa sulla privacy", "Condizioni d'uso"),
    "lb": ("Dateschutz", "Notzungsbedingungen"),
    "lt": ("Privatumo politika", "Naudojimosi taisyklės"),
    "lv": ("Privātuma politika", "Lietošanas noteikumi"),
    "mk": ("Политика на приватност", "Услови за користење"),
    "mt": ("Politika tal-privatezza", "Termini u kundizzjonijiet"),
    "nl": ("Privacyverklaring", "Algemene voorwaarden"),
    "no": ("Personvernerklæring", "Brukervilkår"),
    "pl": ("Polityką prywatności", "Regulamin"),
    "pt": ("Proteção de dados", "Termos de uso"),
    "ro": ("Politica de confidenţialitate", "Termeni și condiții"),
    "ru": ("Политикой конфиденциальности", "Пользовательское соглашение"),
    "sk": ("Ochrana súkromia", "Podmienky používania"),
    "sl": ("Varstvo osebnih podatkov", "Splošni pogoji"),
    "sq": ("Politika e privatësisë", "Kushtet e përdorimit"),
    "sr": ("Политика приватности", "Uslovi korišćenja"),
    "sv": ("Integritetspolicy", "Allmänna villkor"),
    "tr": ("KVKK Aydınlatma Metni", "Kullanım Koşulları"),
    "uk": ("Політика конфіденційності", "Угода користувача"),
}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_usual_footer_links_score_as_the_names_of_documents(lang):
    privacy, terms = (score_text(text, lang) for text in FOOTERS[lang])
    assert privacy["privacy"] >= 3 and "terms" not in privacy
    assert terms["terms"] >= 3 and "privacy" not in terms


@pytest.mark.parametrize(
    ("text", "lang"), [("Korisnički ugovor", "hr"), ("Felhasználói szerződés", "hu"), ("Contrat d'utilisation", "fr")]
)
def test_a_user_agreement_is_the_terms(text, lang):
    assert score_text(text, lang)["terms"] >= 3


@pytest.mark.parametrize(
    ("url", "lang", "link_type"),
    [
        ("/datenschutzerklaerung.html", "de", "privacy"),
        ("/politika-konfidencialnosti/", "ru", "privacy"),
        ("/polzovatelskoe-soglashenie", "ru", "terms"),
        ("/%D0%BE%D0%B1%D1%89%D0%B8-%D1%83%D1%81%D0%BB%D0%BE%D0%B2%D0%B8%D1%8F", "bg", "terms"),
        ("/oroi-xrisis", "el", "terms"),
        ("/brugervilkaar", "da", "terms"),
        ("/Site/TermsAndConditions.aspx", None, "terms"),
        ("/privacy-policy/en-gb/index.html", "fi", "privacy"),
    ],
)
def test_a_url_alone_names_a_document(url, lang, link_type):
    assert score_link("", f"https://a.test{url}", lang)[link_type] >= 3


@pytest.mark.parametrize("url", ["https://privacy.a.test/", "/privacy/team", "/index.php?page=privacy", "/#privacy"])
def test_folders_parameters_and_subdomains_count_for_less_than_the_pages_name(url):
    assert 0 < score_link("", url, None)["privacy"] < score_link("", "/privacy", None)["privacy"]


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("Terminal 2", "/terminals"),
        ("Long-term rentals", "/long-term"),
        ("Private photos", "/photos"),
        ("Tagblatt", "/tagblatt"),
        ("Chocolate chip cookies", "/chocolate-chip-cookies"),
        ("Home", "https://privacy.test/"),
        ("", "http://[broken\n"),
    ],
)
def test_look_alikes_do_not_match(text, url):
    assert score_link(text, url, "de") == {}


def test_text_and_url_add_up():
    assert score_link("Privacy", "/privacy", "en") == {"privacy": 2 * score_text("Privacy", "en")["privacy"]}


def test_other_words_dilute_a_keyword_but_stop_words_do_not():
    plain = score_text("Privacy policy", "en")["privacy"]
    assert score_text("Our privacy policy", "en")["privacy"] == plain
    assert score_text("Regulator attacks privacy policy", "en")["privacy"] == plain / 2


def test_general_terms_outrank_those_of_sale_which_outrank_special_ones():
    general, sale, special = (
        score_text(text, "fr")["terms"] for text in ("CGU", "Conditions générales de vente", "Conditions particulières")
    )
    assert general > sale > special


@pytest.mark.parametrize(
    ("inflected", "listed", "lang"),
    [("Privacy statements", "Privacy statement", "en"), ("Villkoren", "Villkor", "sv"), ("Tiráži", "Tiráž", "cs")],
)
def test_an_inflection_scores_as_the_listed_word(inflected, listed, lang):
    assert score_text(inflected, lang) == score_text(listed, lang) != {}


@pytest.mark.parametrize("lang", [None, "ja"])
def test_without_a_supported_language_only_english_applies(lang):
    assert "privacy" in score_text("Privacy", lang)
    assert score_text("Datenschutz", lang) == {}


def test_stemming_imports_neither_scipy_nor_scikit_learn_and_leaves_them_importable():
    program = (
        "import sys; from privobs.policies.keywords import score_text; score_text('Villkoren', 'sv');"
        "print([name for name in ('nltk', 'scipy', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['nltk']"


def test_one_documents_name_does_not_dilute_anothers():
    assert score_text("Imprint and privacy policy", "en")["privacy"] == score_text("Privacy policy", "en")["privacy"]


def test_a_name_is_known_in_any_language_but_not_inside_a_headline():
    assert types_named("Política de privacidad") == {"privacy"}
    assert types_named("Nueva política de privacidad enfurece usuarios") == set()
