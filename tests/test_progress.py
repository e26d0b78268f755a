import logging

from reportgen import progress
from tests.faults.support import wait_until


def test_only_a_long_stage_is_logged(caplog, monkeypatch):
    caplog.set_level(logging.INFO, "reportgen")
    with progress.log_while_running("Short"):
        pass
    monkeypatch.setattr(progress, "FIRST_MESSAGE_SECONDS", 0.01)
    monkeypatch.setattr(progress, "MESSAGE_INTERVAL_SECONDS", 0.01)
    with progress.log_while_running("Long"):
        wait_until(lambda: len(caplog.messages) > 1)
    assert {message.partition(":")[0] for message in caplog.messages} == {"Long"}
