import io

import pytest

from scatlab.errors import ScatlabError, ScatlabWarning
from scatlab.files import line_batches, read_lines, read_text, replacing, write_file

TEXT = "note = 'café'\n\ngames = 10\n"


class Pipe:
    """Hands over bytes in the given pieces, as a pipe would."""

    def __init__(self, *pieces):
        self.pieces = list(pieces)

    def read(self, size):
        return self.pieces.pop(0) if self.pieces else b""


@pytest.mark.filterwarnings("ignore:.*was read as Windows")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    content = TEXT.replace("\n", end).encode(encoding)
    (tmp_path / "saved").write_bytes(content)
    assert read_text(tmp_path / "saved", 100) == TEXT
    assert list(read_lines(tmp_path / "saved")) == TEXT.splitlines()
    bytewise = Pipe(content[:-4], *(bytes([byte]) for byte in content[-4:]))
    assert [line for lines in line_batches(bytewise) for line in lines] == TEXT.splitlines()


@pytest.mark.parametrize(
    "name", ["Иван", "€5", "A♠️ K♠️ 4♥️", "×−…", "山田", "😀", pytest.param("♠♥♦♣" * 100_000, id="long")]
)
def test_utf_8_is_never_taken_for_a_code_page(tmp_path, name):
    text = f"# {name}\ndef bot(view):\n    return 'stock'\n"
    (tmp_path / "saved").write_bytes(text.encode())
    assert read_text(tmp_path / "saved", 10**7) == text


@pytest.mark.parametrize(("name", "page"), [("Søren", "1252"), ("Zoë", "1252"), ("Мария Иванова", "1251")])
def test_a_windows_code_page_is_read_with_a_note(tmp_path, name, page):
    text = f'name = "{name}"\nagents = ["tips", "random"]\n'
    (tmp_path / "saved").write_bytes(text.encode(f"cp{page}"))
    with pytest.warns(ScatlabWarning, match=f"read as Windows-{page}"):
        assert read_text(tmp_path / "saved", 100) == text


def test_a_stray_byte_late_in_a_file_stays_visible(tmp_path):
    (tmp_path / "saved").write_bytes(b"plain line\n" * 100_000 + b"Zo\xeb\n")
    assert list(read_lines(tmp_path / "saved"))[-1] == r"Zo\xeb"


@pytest.mark.parametrize("read", [lambda path: read_text(path, 20), lambda path: list(read_lines(path, 20))])
def test_what_cannot_be_read(tmp_path, read):
    (tmp_path / "long").write_text("x" * 21)
    (tmp_path / "full").write_text("x" * 20)
    assert read(tmp_path / "full")
    for name, message in (("missing", "cannot read .*missing"), (".", "cannot read"), ("long", "limit of 20")):
        with pytest.raises(ScatlabError, match=message):
            read(tmp_path / name)


def test_lines_come_without_waiting_for_more():
    pipe = Pipe(b"one\ntwo\nthr", b"ee\n")
    assert next(line_batches(pipe)) == ["one", "two"]
    assert pipe.pieces


def test_a_long_line_is_cut_and_the_next_is_whole():
    assert list(line_batches(Pipe(b"123456", b"789", b"0\nab", b"c"), 4)) == [["12345"], ["abc"]]
    assert list(line_batches(io.BytesIO(b"123456\nabc\n"), 4)) == [["12345", "abc"]]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_file(tmp_path / "result", "old")
    with pytest.raises(ScatlabError, match="No space left"), replacing(tmp_path / "result") as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]
