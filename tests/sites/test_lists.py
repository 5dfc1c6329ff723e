import gzip
import zipfile

import pytest
from openpyxl import Workbook

from privobs.errors import PrivobsError
from privobs.sites.entries import Site
from privobs.sites.lists import Exclusions, SiteList

PLAIN = [Site("a.com"), Site("b.org")]
RANKED = [Site("a.com", 1), Site("b.org", 1000)]
PLACED = [Site("a.com", 1, "DE"), Site("b.org", 1000, "FR")]
TRANCO = "1,a.com\r\n1000,b.org\r\n"


def read(source):
    problems = []
    return [site._replace(columns=()) for site in SiteList(source, problems.append)], problems


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "list").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "list"

    return save


@pytest.mark.parametrize(
    ("content", "sites"),
    [
        ('# mine, "all\n\na.com  # see c.net\nB.org\nhttps://a.com/', PLAIN),
        ("a.com\rb.org\r", PLAIN),
        ("a.com, b.org\n", PLAIN),
        ("Domain name\na.com\nb.org\nDomain name\na.com\n", PLAIN),
        ("#,Website\n1,a.com\n2,b.org\n", PLAIN),
        ("Policy URL,Website\nhttps://g.com/p,a.com\nhttps://g.com/p,b.org\n", PLAIN),
        (TRANCO, RANKED),
        ("1 a.com\n1000 b.org\n", RANKED),
        ("origin,rank\nhttps://a.com,1\nhttps://b.org,1e+03\nhttp://a.com,5000\n", RANKED),
        ("\ufeffrank,domain,categories\r\n1,a.com,News;Sport;Video\r\n1000,b.org,Games\r\n", RANKED),
        ("GlobalRank,TldRank,Domain,TLD,IDN_Domain\n1,7,a.com,com,a.com\n1000,8,b.org,org,b.org\n", RANKED),
        (gzip.compress(TRANCO.encode()), RANKED),
        ("country_code,origin,rank\nde,https://a.com,1\nfr,https://b.org,1000\n", PLACED),
        ("sep=;\nTop sites, 2026;;\n;;\nRang;Webseite;Land\n1;a.com;de\n1.000;b.org;fr\n", PLACED),
        ('Site\tRank\tCountry\n"a.com"\t1.0\tDE\nb.org\t"1,000"\tFR\n'.encode("utf-16"), PLACED),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(saved, content, sites):
    assert read(saved(content)) == (sites, [])


def test_other_columns_stay_with_their_sites_unless_one_holds_passwords(saved):
    sites = SiteList(saved("Firm;Website;Business sector;;Firm\nA;a.com;Bank;x;A2\nB;b.org\n"))
    assert [dict(site.columns) for site in sites] == [
        {"firm": "A", "business_sector": "Bank", "firm_5": "A2"},
        {"firm": "B", "business_sector": None, "firm_5": None},
    ]
    assert list(SiteList(saved("domain,username,Password\na.com,ada,hunter2\nb.org,bob,hunter3\n"))) == PLAIN


def test_dropped_paths_get_one_notice_and_exclude_the_whole_site(saved):
    sites, [notice] = read(saved("https://a.com/\nhttps://b.org/checkout\na.com/?page=2\nhttps://a.com/ # x/y\n"))
    assert (sites, notice.line, notice.is_notice) == (PLAIN, 2, True)
    assert "'https://b.org/checkout' is dropped, as are those of 1 more" in str(notice)
    assert "is dropped" in str(read("https://shop.example/checkout")[1][0])
    assert "b.org" in Exclusions("https://b.org/checkout")


def test_a_zip_is_read_past_its_packaging(tmp_path):
    with zipfile.ZipFile(tmp_path / "top.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._top-1m.csv", b"\0\5")
        archive.writestr("README.txt", "https://tranco-list.eu")
        archive.writestr("top-1m.csv", TRANCO)
    assert read(tmp_path / "top.zip") == (RANKED, [])


def test_the_first_sheet_with_sites_is_read_and_later_ones_are_reported(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Sample")
    for row in (["Sites"], [], [None, "Domain", "Rank"], [None, "a.com", 1], [None, "b.org", 1000.0]):
        sheet.append(row)
    book.create_sheet("Excluded").append(["c.net"])
    book.save(tmp_path / "list.xlsx")
    sites, [problem] = read(tmp_path / "list.xlsx")
    assert sites == RANKED
    assert "Excluded" in str(problem)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("oops\na.com\nb.org\n", 1, "'oops' is not a domain"),
        ("a.com\n\n# x\n\x1b[31m\nb.org\n", 4, r"'\x1b[31m'"),
        ("a.com\nmünchen.de\nb.org\n".encode("cp1252"), 2, "UTF-8"),
        ("a.com\nb.org,c.net\n", 2, "c.net is left out"),
        ("domain,rank\na.com,n/a\nb.org,\n", 2, "not a rank"),
        ("rank,domain\n#N/A,a.com\n,b.org\n", 2, "not a rank"),
        ("domain,country\na.com,=1+1\nb.org,\n", 2, "not a country"),
        ('domain,note\na.com,"two\nlines"\n,lost\nb.org,\n', 4, "empty"),
        ("Source,tranco-list.eu\nid,domain\n1,a.com\n2,b.org\n", 1, "above the header"),
    ],
)
def test_a_problem_is_reported_with_its_line_and_the_rest_go_on(saved, content, line, words):
    sites, [problem] = read(saved(content))
    assert (sites, problem.line) == (PLAIN, line)
    assert words in str(problem)


def test_sites_can_be_given_with_commas():
    sites = SiteList("a.com, https://B.org/x,more.txt,a.com,", lambda entry: None)
    assert list(sites) == PLAIN
    assert (sites.duplicates, sites.invalid) == (1, 1)


@pytest.mark.parametrize("entry", ["shop.test", "example.com/about", "https://files.zip", "192.0.2.1:81"])
def test_one_site_is_a_list(entry):
    assert len(read(entry)[0]) == 1


@pytest.mark.parametrize(
    "name", ["sites.txt", "data/top.csv", "top.zip", "sites.tx", "sites", "lists/a, b.csv", "./a.de"]
)
def test_a_mistyped_file_name_is_not_crawled(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # the checkout may hold a sites.txt of its user
    with pytest.raises(PrivobsError, match="There is no file"):
        SiteList(name)


@pytest.mark.parametrize("address", ["https://lab.test/top-1m.csv.zip", "http://lab.test/a/sites.txt?key=1"])
def test_the_address_of_a_list_is_not_crawled_as_its_host(address):
    with pytest.raises(PrivobsError, match="Download the list"):
        SiteList(address)


@pytest.mark.parametrize("content", ["", "# none\n", "rank,domain\n"])
def test_an_empty_list_is_an_error(saved, content):
    with pytest.raises(PrivobsError, match="holds no site"):
        read(saved(content))


def test_the_command_prints_the_cleaned_list_and_reports_the_rest(privobs, saved):
    done = privobs("domains", saved("A.com\nnope\nhttps://b.org/\na.com\n"))
    assert done.stdout == "a.com\nb.org\n"
    assert "line 2" in done.stderr


def test_columns_in_an_older_encoding_are_reported_once(saved):
    sites, [notice] = read(saved("domain,sector\na.com,Behörde\nb.org,Bäcker\n".encode("cp1252")))
    assert sites == PLAIN
    assert (notice.line, notice.is_notice) == (2, True)
    assert "not UTF-8" in notice.problem
