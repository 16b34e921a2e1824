"""Deep linking: what a new activity of the LMS opens."""

from fastapi import Request, Response

from grader.gradebook.lti import Platform
from grader.lms.lti import selection
from grader.lms.lti.claims import Launch
from grader.lms.lti.selection import Offer
from grader.lms.lti.tool import Tool
from grader.results import Message, msg
from grader.scoring import in_zone, score
from grader.server.lti.columns import graded_sites
from grader.server.pages import page
from grader.server.site import Site
from grader.settings import Text


def choose(
    request: Request, site: Site, tool: Tool, platform: Platform, launch: Launch
) -> Response:
    """A lone lab answers at once. A course asks which lab, and any site may frame the question."""
    address = selection.return_address(launch)
    offers = [_offer(lab, each, site) for lab, each in graded_sites(site).items()]

    def answer(*chosen: Offer) -> str:
        return selection.answer(site.home, tool, platform, launch, chosen)

    if not site.labs:
        token = answer(*offers)
        return page(request, "lti/selected.html", frame="*", who=None, address=address, token=token)
    *labs, total = offers
    choices: list[tuple[Text | Message, Text | Message, str]] = [
        (site.labs[offer.lab].rubric.settings.title, Text(en=offer.lab), answer(offer))
        for offer in labs
    ]
    choices.append((msg("course.lti.total"), msg("course.lti.total-about"), answer(total)))
    if launch.selection and launch.selection.accept_multiple is True:
        choices.append(
            (msg("course.lti.all"), Text(en=", ".join(graded_sites(site))), answer(*offers))
        )
    return page(request, "lti/choose.html", frame="*", who=None, address=address, choices=choices)


def _offer(lab: str, site: Site, server: Site) -> Offer:
    settings = site.rubric.settings
    title, lateness = settings.title.say(server.rubric.settings.language), settings.lateness
    due = in_zone(lateness, lateness.due) if lab and lateness.due else None
    return Offer(lab, title, score(site.rubric, None).max_score, due)
