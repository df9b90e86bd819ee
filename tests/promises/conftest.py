import pytest

from tests.support import releases


@pytest.fixture(scope="session", params=releases.RELEASES)
def release(request, tmp_path_factory):
    """The folder of a release's source."""
    return releases.unpack(request.param, tmp_path_factory.mktemp(request.param))
