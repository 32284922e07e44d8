import pytest

from cascade_rdf.errors import DataError
from cascade_rdf.selection.labels import read_labels

SAVED = {
    "plain": b"clip_id,label\na,eventful\nb,nominal\n",
    "the paper's words": b"clip_id,label\na,Non-Nominal\nb, nominal \n",
    "numbers": b"clip_id;label\na;1,0\nb;0\n",
    "a nominal column": b"Clip ID,Is nominal?\na,FALSE\nb,TRUE\n",
    "an eventful column": b"id,eventful,clip_id\n1,yes,a\n2,no,b\n",
    "Excel's UTF-8": b"\xef\xbb\xbfsep=;\r\nclip_id;label\r\na;1\r\nb;0\r\n;\r\n",
    "Excel's Unicode text": "clip_id\tlabel\r\na\t1\r\nb\t0\r\n".encode("utf-16"),
    "notes in a code page": 'clip_id,note,label\ra,"Straße,\rnass",1\rb,,0\r'.encode("cp1252"),
    "a title and gaps": b"Labels, week 3\n\n,clip_id,label\n,a,1\n\n,b,0\n,c,\n,a,1\nThe end\n",
    "two sheets joined": b"clip_id,label\na,1\nclip_id,label\nb,0",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_labels_read_the_same_however_they_were_saved(tmp_path, content):
    (tmp_path / "labels.csv").write_bytes(content)
    assert read_labels(tmp_path / "labels.csv") == {"a": True, "b": False}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header row"),
        (b"a,1\nb,0\n", "no header row"),
        (b"PK\x03\x04\x00\x00", "save the sheet as CSV"),
        (b"clip_id,label\na,maybe\n", "line 2: the label 'maybe'"),
        (b"clip_id,label\na,1\nb,0\na,0\n", "line 4: a has the opposite label on line 2"),
        (b"clip_id,label\n,1\n", "line 2: the label '1' has no clip id"),
        (b"clip_id,label\nStra\xdfe,1\n", "line 2: the clip id is not UTF-8"),
        (b"clip_id,label,nominal\na,1,1\n", "'label' and 'nominal' could each"),
        (b'clip_id,label,note\na,1,"unclosed\nb,0,\n', "line 3: unexpected end of data"),
    ],
)
def test_unclear_labels_are_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_labels(tmp_path / "labels.csv")
