"""Fills in the review pages' forms as a browser would."""

import lxml.html


def fields(page, form="decision"):
    """What a browser would send of that form, untouched."""
    return _form(page, form).form_values()


def _form(page, name):
    forms = lxml.html.fromstring(page.text).forms
    return next(form for form in forms if name in (form.get("id"), form.get("class")))


def send(client, page, changes, form="decision"):
    data, found = {}, _form(page, form)
    for name, value in found.form_values():
        data.setdefault(name, []).append(value)
    return client.post(page.url.join(found.action), data=data | changes)


def desk(client, student):
    return client.get("/review/student", params={"id": student}).raise_for_status()
