# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim AS build
RUN python -m venv /opt/handloop
COPY . /source
RUN /opt/handloop/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
COPY --from=build /opt/handloop /opt/handloop
RUN useradd --uid 10001 --create-home handloop \
    && install -d -o handloop /var/cache/handloop
USER 10001
# The kernels are compiled at the first start, because they are specific to the CPU.
ENV PATH=/opt/handloop/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/handloop/numba \
    XDG_CACHE_HOME=/var/cache/handloop
EXPOSE 50051
ENTRYPOINT ["handloop"]
CMD ["serve"]
