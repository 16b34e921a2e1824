# A base for the sandbox, for those who have a registry and need system libraries in it:
#
#     docker build -t my-course-base docker/
#
# Then set `base_image = "my-course-base"` under [sandbox] in assignment.toml. The grader adds
# numpy and the assignment's packages and data, and sets the user, the command and every limit.
ARG PYTHON=3.12
FROM python:${PYTHON}-slim

# OpenMP, which some compiled packages expect of the system. Add what your assignment needs.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*
