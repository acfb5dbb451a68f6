import pytest
from helpers import serving


@pytest.fixture(scope="session")
def server():
    with serving() as (_, address):
        yield address
