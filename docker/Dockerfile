# From the repository's root:
#   docker build -f docker/Dockerfile -t newsweave:dev .
#   docker build -f docker/Dockerfile -t newsweave-cuda:dev --build-arg TORCH_BACKEND=cu130 .
FROM python:3.11-slim-trixie AS build
ARG TORCH_BACKEND=cpu
RUN pip install --no-cache-dir uv==0.14.0 && uv venv /opt/newsweave
ENV VIRTUAL_ENV=/opt/newsweave UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
# The locked versions. Their hashes and CUDA packages hold for only one of PyTorch's builds.
RUN grep -E '^[a-z]' requirements.lock | sed 's/ \\$//' | grep -vE '^(nvidia-|cuda-|triton)' >constraints.txt \
    && uv pip install --torch-backend "$TORCH_BACKEND" -c constraints.txt -r pyproject.toml
COPY README.md LICENSE ./
COPY shared shared
COPY services services
RUN uv pip install --no-deps .

FROM python:3.11-slim-trixie
# pg_dump and pg_restore are for `newsweave backup` and `newsweave restore`.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp newsweave \
    && install -d -o newsweave -g newsweave /models /data /gateway
COPY --from=build /opt/newsweave /opt/newsweave
ENV PATH=/opt/newsweave/bin:$PATH HF_HOME=/models NEWSWEAVE_DATA_DIR=/data NEWSWEAVE_HOST=0.0.0.0
USER 10001:10001
WORKDIR /tmp
EXPOSE 8000
ENTRYPOINT ["newsweave"]
CMD ["up"]
