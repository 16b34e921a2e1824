"""Fills in the review pages' forms as a browser would."""

import lxml.html


def fields(page, form="decision"):
    """What a browser would send of that form, untouched."""
    forms = lxml.html.fromstring(page.text).forms
    found = next(f for f in forms if form in (f.get("id"), f.get("class")))
    return found.form_values()


def send(client, page, changes, form="decision"):
    data = {}
    for name, value in fields(page, form):
        data.setdefault(name, []).append(value)
    return client.post(page.url, data=data | changes)


def desk(client, student):
    return client.get("/review/student", params={"id": student}).raise_for_status()
