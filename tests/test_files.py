import gzip

import pytest

from scatlab.errors import ScatlabError, ScatlabWarning
from scatlab.files import read_text, replacing, write_file

TEXT = "note = 'café'\n\ngames = 10\n"


@pytest.mark.filterwarnings("ignore:.*was read as windows")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    content = TEXT.replace("\n", end).encode(encoding)
    (tmp_path / "saved").write_bytes(content)
    assert read_text(tmp_path / "saved", 200) == TEXT
    (tmp_path / "saved.GZ").write_bytes(gzip.compress(content))
    assert read_text(tmp_path / "saved.GZ", 200) == TEXT


@pytest.mark.parametrize(
    "name", ["Иван", "€5", "A♠️ K♠️ 4♥️", "×−…", "山田", "😀", pytest.param("♠♥♦♣" * 100_000, id="long")]
)
def test_utf_8_is_never_taken_for_a_code_page(tmp_path, name):
    text = f"# {name}\ndef bot(view):\n    return 'stock'\n"
    (tmp_path / "saved").write_bytes(text.encode())
    assert read_text(tmp_path / "saved", 10**7) == text


@pytest.mark.parametrize("plain_lines", [0, 100_000])
@pytest.mark.parametrize("name", ["Søren", "Zoë’s €5"])
def test_the_windows_code_page_is_read_with_a_note_wherever_it_first_shows(tmp_path, name, plain_lines):
    text = "plain line\n" * plain_lines + f'name = "{name}"\n'
    (tmp_path / "saved").write_bytes(text.encode("cp1252"))
    with pytest.warns(ScatlabWarning, match="read as windows-1252"):
        assert read_text(tmp_path / "saved", 10**7) == text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf"])
def test_an_empty_file_is_empty_text(tmp_path, content):
    (tmp_path / "saved").write_bytes(content)
    assert read_text(tmp_path / "saved", 20) == ""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing", None, "cannot read .*missing"),
        (".", None, "cannot read"),
        ("long", b"x" * 21, "limit of 20"),
        ("long.gz", gzip.compress(b"x" * 10**7), "limit of 20"),
        ("cut.gz", gzip.compress(b"short")[:-9], "cut short"),
        ("plain.gz", b"short", "Not a gzipped file"),
        ("unmarked", "short".encode("utf-16-le"), "Save it as UTF-8"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_cannot_be_read(tmp_path, name, content, message):
    (tmp_path / "full").write_text("x" * 20)
    assert read_text(tmp_path / "full", 20)
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ScatlabError, match=message):
        read_text(tmp_path / name, 20)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_file(tmp_path / "result", "old")
    with pytest.raises(ScatlabError, match="No space left"), replacing(tmp_path / "result") as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]
