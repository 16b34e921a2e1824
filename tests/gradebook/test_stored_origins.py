from datetime import datetime

from grader.gradebook import Gradebook
from tests.support.stored import restore


def origins_in(name, folder):
    restore(name, folder)
    with Gradebook.open(folder) as book:
        return [attempt.submission.origin for attempt in book.current_attempts()]


def test_what_the_release_stored_of_a_download_is_read_with_its_types(tmp_path):
    origins = [origin for origin in origins_in("class", tmp_path) if origin.lms]
    assert all(o.lms == "moodle" and o.prefix == f"{o.name}_{o.number}" for o in origins)
    assert {origin.on_time for origin in origins} == {True, False}


def test_what_the_release_stored_of_a_sync_is_read_with_its_types(tmp_path):
    origins = origins_in("synced", tmp_path)
    assert origins and all(o.listed and isinstance(o.lms_due, datetime | None) for o in origins)
