# The server. Student code never runs in it: it starts sandboxes beside itself, on the host's engine.
#
#     docker build -f docker/server.Dockerfile -t mlp-grader-server .
FROM python:3.12-slim

# bsdtar opens rar archives.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libarchive-tools \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY grader /source/grader
COPY assignments /source/assignments
COPY reference /source/reference
COPY templates /source/templates
COPY docker/Dockerfile /source/docker/
RUN pip install --no-cache-dir '/source[server]' && rm -rf /source \
    && useradd --create-home grader && install --directory --owner grader /data

USER grader
ENV GRADER_CACHE=/data/cache
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["grader"]
CMD ["serve", "mlp", "--out", "/data/class", "--host", "0.0.0.0", "--port", "8000"]
