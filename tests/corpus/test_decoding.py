import pytest

from reportgen.corpus.decoding import wrap_bytes
from reportgen.notices import UnreadableFileError

FRENCH = "Il était déjà là, à côté de la fenêtre, où l'élève rêvait.\n"


def test_corrupt_utf8_is_rejected_with_line_number():
    data = FRENCH.encode() * 3000 + b"Au caf\xe9.\n" + FRENCH.encode() * 3000
    with pytest.raises(UnreadableFileError, match="line 3,001"):
        wrap_bytes(data).read()
    assert "café" in wrap_bytes(data, "latin-1").read()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FRENCH, "cp1252"),
        ("Он уже был там, у окна, где ученик мечтал о далёком море.\n", "cp1251"),
        ("他已经在窗户旁边了，学生在那里梦想着遥远的大海。\n", "gb18030"),
        ("彼はもう窓のそばにいて、生徒は遠い海の夢を見ていた。\n", "euc-jp"),
        ("เขาอยู่ที่หน้าต่างแล้ว นักเรียนฝันถึงทะเลที่อยู่ไกล\n", "tis-620"),
    ],
)
def test_legacy_encodings_are_decoded(text, encoding):
    assert wrap_bytes((text * 50).encode(encoding)).read() == text * 50
