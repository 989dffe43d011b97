# Build from the repository's root: docker build -f deploy/Dockerfile -t handloop .
FROM python:3.15-slim AS base
# The landmark net and the kernels go under /opt/handloop, so a volume must not be mounted there.
ENV PATH=/opt/handloop/bin:$PATH \
    XDG_CACHE_HOME=/opt/handloop/cache \
    NUMBA_CACHE_DIR=/opt/handloop/kernels \
    NUMBA_CPU_FEATURES=""

# The kernels are compiled for a whole family of CPUs, so that no container has to.
FROM base AS for-amd64
ARG KERNEL_CPU=x86-64-v2
ENV NUMBA_CPU_NAME=$KERNEL_CPU
FROM base AS for-arm64
ARG KERNEL_CPU=generic
ENV NUMBA_CPU_NAME=$KERNEL_CPU

FROM for-$TARGETARCH AS build
RUN python -m venv /opt/handloop
COPY . /source
RUN pip install --no-cache-dir /source \
    && PIP_NO_CACHE_DIR=1 handloop models fetch \
    && handloop models compile

FROM for-$TARGETARCH
COPY --from=build /opt/handloop /opt/handloop
COPY deploy/healthcheck.py /opt/handloop/
RUN useradd --uid 10001 --create-home handloop
USER 10001
EXPOSE 50051 9464
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "/opt/handloop/healthcheck.py", "127.0.0.1:50051"]
ENTRYPOINT ["handloop"]
CMD ["serve"]
