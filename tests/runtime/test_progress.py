import time

from cookref.runtime.progress import notify, progress


def test_quick_work_shows_only_its_notices(capsys):
    for name in progress(["a", "b"], "Reading"):
        notify(name)
    assert capsys.readouterr().err == "a\nb\n"


def test_slow_work_shows_a_bar_and_loses_no_item(capsys):
    waits = [1.01, 0, 0]
    assert [time.sleep(wait) or wait for wait in progress(waits, "Reading")] == waits
    shown = capsys.readouterr().err
    assert "1/3" in shown and "3/3" in shown and shown.endswith("\n")
