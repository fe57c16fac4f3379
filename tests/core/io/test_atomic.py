import errno
from pathlib import Path

import pytest

from pestolab.errors import InputError
from pestolab.io.atomic import atomic_path, check_target


def test_the_target_appears_only_when_the_block_ends(tmp_path):
    target = tmp_path / "out.csv"
    with atomic_path(target) as path:
        path.write_text("new")
        assert path.suffix == ".csv"
        assert not target.exists()
    assert target.read_text() == "new"
    assert list(tmp_path.iterdir()) == [target]


def test_a_failure_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as path:
        path.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_an_input_is_refused_under_any_name(tmp_path):
    source = tmp_path / "data.csv"
    source.write_text("data")
    (tmp_path / "sub").mkdir()
    (tmp_path / "link.csv").hardlink_to(source)
    for name in ("data.csv", "sub/../data.csv", "link.csv"):
        with (
            pytest.raises(InputError, match="is the input"),
            atomic_path(tmp_path / name, inputs=[source]),
        ):
            pass
    assert source.read_text() == "data"


@pytest.mark.parametrize(("name", "cause"), [("no/out.csv", "does not exist"), (".", "a folder")])
def test_an_impossible_target_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause), atomic_path(tmp_path / name):
        pass


def test_a_read_only_file_is_refused_before_the_work(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    target.chmod(0o444)
    with pytest.raises(InputError, match=r"out\.csv: it is read-only"):
        check_target(target)
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(
    ("call", "cause"), [("touch", "its folder"), ("open", "close it"), ("replace", "close it")]
)
def test_a_closed_folder_and_a_file_in_use_are_named(tmp_path, monkeypatch, call, cause):
    def deny(*args, **kwargs):
        raise PermissionError(errno.EACCES, "Permission denied")

    target = tmp_path / "out.csv"
    target.write_text("old")
    monkeypatch.setattr(Path, call, deny)
    with pytest.raises(InputError, match=rf"out\.csv: .*{cause}"), atomic_path(target):
        assert call == "replace"  # the others show before any work
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(OSError(errno.ENOSPC, "No space left"), "No space left"), (MemoryError(), "memory")],
)
def test_a_full_disk_or_memory_names_the_file(tmp_path, failure, cause):
    with pytest.raises(InputError, match=rf"out\.nc: .*{cause}"), atomic_path(tmp_path / "out.nc"):
        raise failure
    assert list(tmp_path.iterdir()) == []
