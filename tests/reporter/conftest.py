import pytest

from tests.reporter.reading import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
