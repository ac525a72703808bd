"""A folder for each class."""

import pytest

from newscnn.corpus.reading import ReadOptions, folders, read_labelled, read_texts
from newscnn.errors import UserError


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(f"{name}\r\nmore\r\n".encode())


def test_classes_and_what_is_passed_over(tmp_path, caplog):
    caplog.set_level("INFO")
    fill(tmp_path, "体育/1", "007/2020/b.txt", "007/license-fees.txt")
    fill(tmp_path, "README.md", "CHANGES.txt", "007/LICENSE.txt", "007/.DS_Store", ".git/HEAD")
    assert [(d.label, d.text) for d in read_labelled(tmp_path)] == [
        ("007", "007/2020/b.txt\nmore"),
        ("007", "007/license-fees.txt\nmore"),
        ("体育", "体育/1\nmore"),
    ]
    assert "and 2 more: hidden, or not a document" in caplog.text


def test_loose_files_tables_and_empty_classes_are_reported(tmp_path, caplog):
    fill(tmp_path, "a/1.txt", "loose.txt", "b/all.csv")
    assert [d.label for d in read_labelled(tmp_path)] == ["a"]
    assert all(note in caplog.text for note in ("loose.txt", "all.csv", "no documents in"))
    assert [d.label for d in read_texts(tmp_path)] == ["a", None]


def test_a_folder_at_the_wrong_level(tmp_path):
    fill(tmp_path, "train/a/1", "test/a/2")
    with pytest.raises(UserError, match="only more folders.*--format folders"):
        list(read_labelled(tmp_path))
    with pytest.raises(UserError, match="a folder for each class"):
        list(read_labelled(tmp_path / "train/a"))
    documents = read_labelled(tmp_path, ReadOptions(format="folders"))
    assert [d.label for d in documents] == ["test", "train"]


def test_a_link_back_up_is_not_followed(tmp_path):
    fill(tmp_path, "a/1")
    (tmp_path / "a/up").symlink_to(tmp_path)
    assert len(list(read_labelled(tmp_path))) == 1


def test_the_size_limit_covers_the_whole_file(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MAX_DOCUMENT", 6)
    fill(tmp_path, "a/1")
    with pytest.raises(UserError, match="longer than the limit"):
        list(read_labelled(tmp_path))
