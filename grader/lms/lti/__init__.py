"""LTI 1.3: students and staff come in from their LMS, and grades go back to it.

An administrator registers a platform, and an instructor connects a course, each with a one-time
secret from `grader lti`. A launch from any other course is refused, whatever its roles.

This folder follows the standard. Where an LMS departs from it, that LMS's `lti.py` says so: see
`dialects.py`. The routes are in `grader/server/lti/`, and the tables in `grader/gradebook/lti.py`.

What is checked:

- A login works once, within 15 minutes, in the browser that began it. At most 20,000 are open, and
  a restart voids them.
- Its token is RS256 by a key of that registration, with the right issuer, audience, authorized
  party and nonce, and dates within 60 s. Registration, deployment and course are those connected.
- A registration needs its invitation before any address is fetched, and its configuration must come
  from its issuer's own host.
- A request to an LMS is HTTPS, except on loopback, and follows no redirection. 10 s of silence or
  1 MiB ends it.

Names and roles, groups and submission review are not used.
"""
