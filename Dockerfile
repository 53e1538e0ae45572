# The GitHub App. Arguments to `docker run` go to `autoresearch serve`.
FROM python:3.11-slim-bookworm

# bubblewrap and slirp4netns make the sandbox, and tini reaps the processes that a stopped job leaves behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git slirp4netns tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 autoresearch \
    && useradd --uid 10001 --gid 10001 --create-home autoresearch \
    && install -d -o autoresearch -g autoresearch -m 700 /data

# An environment of its own, off PATH, so that a repository's tests do not find the App's libraries.
WORKDIR /opt/source
COPY requirements/app.txt requirements/
RUN python -m venv /opt/autoresearch \
    && /opt/autoresearch/bin/pip install --no-cache-dir --no-deps --require-hashes -r requirements/app.txt
COPY pyproject.toml README.md LICENSE ./
COPY bot bot
RUN /opt/autoresearch/bin/pip install --no-cache-dir --no-deps . \
    && ln -s /opt/autoresearch/bin/autoresearch /usr/local/bin/

USER 10001:10001
WORKDIR /data
ENV AUTORESEARCH_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-Ic", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8080/healthz')"]
ENTRYPOINT ["tini", "--", "autoresearch", "serve", "--host", "0.0.0.0", "--port", "8080"]
