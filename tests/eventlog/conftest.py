import pytest

from app.errors import InvalidLog
from app.eventlog.reading import read_log
from app.eventlog.task import LogSource


@pytest.fixture(scope="session")
def log_of(tmp_path_factory):
    """Reads text or bytes as a log file. Keywords are the keys of [log]."""
    folder = tmp_path_factory.mktemp("logs")

    def log_of(content, *columns, name="log.csv", **keys):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_log(LogSource(path=folder / name, **keys), columns)

    return log_of


@pytest.fixture(scope="session")
def read(log_of):
    return lambda *arguments, **keys: list(log_of(*arguments, **keys).traces())


@pytest.fixture(scope="session")
def refusal(log_of):
    def refusal(*arguments, **keys):
        with pytest.raises(InvalidLog) as caught:
            log_of(*arguments, **keys)
        return str(caught.value)

    return refusal
