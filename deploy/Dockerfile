# Build from the repository's root: docker build -f deploy/Dockerfile -t handloop .
FROM python:3.11-slim AS base
# The landmark nets go under XDG_CACHE_HOME, so a volume must not be mounted there.
ENV PATH=/opt/handloop/bin:$PATH \
    XDG_CACHE_HOME=/opt/handloop/cache

FROM base AS build
RUN python -m venv /opt/handloop
COPY . /source
RUN pip install --no-cache-dir /source && PIP_NO_CACHE_DIR=1 handloop models fetch

FROM base
COPY --from=build /opt/handloop /opt/handloop
COPY deploy/healthcheck.py /opt/handloop/
RUN useradd --uid 10001 --create-home handloop \
    && install -d -o handloop /var/cache/handloop
USER 10001
# The kernels are compiled at the first start, because they are specific to the CPU.
ENV NUMBA_CACHE_DIR=/var/cache/handloop
VOLUME /var/cache/handloop
EXPOSE 50051 9464
HEALTHCHECK --interval=15s --timeout=10s --start-period=300s \
    CMD ["python", "/opt/handloop/healthcheck.py", "127.0.0.1:50051"]
ENTRYPOINT ["handloop"]
CMD ["serve"]
