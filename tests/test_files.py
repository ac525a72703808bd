import signal

import pytest

from newscnn.errors import UserError
from newscnn.storage.files import atomic_write, check_output

SAVE = """import os, sys
from newscnn.storage.files import atomic_write
with atomic_write(sys.argv[1]) as f:
"""


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "model"
    path.write_text("earlier")
    return path


def test_a_kill_during_a_save_leaves_the_earlier_file(earlier, python):
    script = SAVE + " f.write(b'new'); f.flush(); os.kill(os.getpid(), 9)"
    python("-c", script, earlier, status=-signal.SIGKILL)
    assert earlier.read_text() == "earlier"


def test_a_full_disk_leaves_the_earlier_file_and_no_draft(earlier, python):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    result = python("-B", "-c", limit + SAVE + " f.write(b'x' * 1000)", earlier, status=1)
    assert "File too large" in result.stderr
    assert earlier.read_text() == "earlier"
    assert list(earlier.parent.iterdir()) == [earlier]


def test_a_private_file_stays_private(earlier):
    earlier.chmod(0o600)
    with atomic_write(earlier) as file:
        file.write(b"new")
    assert (earlier.read_text(), earlier.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_output_may_not_be_an_input_under_another_name(earlier, tmp_path):
    (tmp_path / "link").symlink_to(earlier)
    with pytest.raises(UserError, match="also an input"):
        check_output(tmp_path / "link", [earlier])
    with pytest.raises(UserError, match="inside the input folder"):
        check_output(tmp_path / "new", [tmp_path])


def test_sigterm_leaves_no_draft(earlier, python):
    script = """import os, sys, newscnn.cli
os.fsync = lambda file: os.kill(os.getpid(), 15)
sys.argv = ["newscnn", "dedupe", "-", "--out", sys.argv[1]]
newscnn.cli.main()"""
    python("-c", script, earlier, input="a late goal\n", status=143)
    assert list(earlier.parent.iterdir()) == [earlier] and earlier.read_text() == "earlier"
