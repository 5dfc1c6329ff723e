import json

from tests.policies.test_training import lines
from tests.support.documents import GERMAN_PRIVACY, PRIVACY, TERMS, framed, pdf_with


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_classify_prints_a_line_a_file_and_goes_on_after_a_broken_one(privobs, tmp_path):
    save(tmp_path / "in", {"a.pdf": b"%PDF-", "b.html": GERMAN_PRIVACY, "deep/c.htm": TERMS, "logo.png": b"\x89PNG"})
    done = privobs("classify", "--json", "in", check=False)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(row["file"], row["kind"], row["lang"]) for row in rows] == [
        ("in/b.html", "privacy", "de"),
        ("in/deep/c.htm", "terms", "en"),
    ]
    assert all(0.5 < row["confidence"] <= 1 for row in rows)
    assert done.returncode == 1
    assert "in/a.pdf: The PDF is damaged" in done.stderr


def test_extract_gives_every_page_a_file_of_its_own(privobs, tmp_path):
    both = framed(f"<h2>Terms of use</h2>{TERMS}<h2>Privacy policy</h2>{PRIVACY}")
    save(tmp_path / "in", {"a.html": "<p>One</p>", "a.pdf": pdf_with(["Two"]), "site/v1.2.html": both})
    warnings = privobs("extract", "--out", "out", "--kind", "privacy", "in").stderr
    assert "a.html: No part reads as privacy" in warnings and "v1.2" not in warnings
    written = {str(file.relative_to(tmp_path / "out")): file.read_text() for file in tmp_path.glob("out/**/*.md")}
    assert written.pop("site/v1.2.md").startswith("## Privacy policy\n\nThis policy explains")
    assert written == {"a.html.md": "One\n", "a.pdf.md": "Two\n"}


def test_extract_never_overwrites_its_input(privobs, tmp_path):
    save(tmp_path, {"notes.md": "Mine"})
    assert "Choose another --out" in privobs("extract", "--out", ".", "notes.md", check=False).stderr
    assert (tmp_path / "notes.md").read_text() == "Mine"


def test_a_model_of_ones_own_is_trained_and_used(privobs, tmp_path, monkeypatch):
    save(tmp_path, {"own.jsonl": lines(["terms", "other"]).replace('"terms"', '"imprint"'), "page.html": TERMS})
    monkeypatch.setenv("PRIVOBS_MODEL", "own.npz")
    assert "own.npz holds no usable model" in privobs("classify", "page.html", check=False).stderr
    assert "| All documents |" in privobs("train", "own.jsonl", "--out", "own.npz").stdout
    assert privobs("classify", "page.html").stdout.startswith("imprint")
