FROM python:3.14-slim AS build
# PyPI's torch for Linux brings several GB of CUDA, which nothing here uses.
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/counterflow
ENV PATH=/opt/counterflow/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
RUN pip install --no-deps --index-url "$TORCH_CPU_INDEX" torch
COPY pyproject.toml README.md ./
COPY app app
COPY migrations migrations
RUN pip install .

FROM python:3.14-slim
COPY --from=build /opt/counterflow /opt/counterflow
RUN useradd --uid 10001 --create-home counterflow && install -d -o counterflow /data
USER 10001
WORKDIR /data
ENV PATH=/opt/counterflow/bin:$PATH COUNTERFLOW_HOST=0.0.0.0 COUNTERFLOW_PORT=8000
EXPOSE 8000
# The start period leaves time for the demo's first training.
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
  CMD python -c "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/readyz' % os.environ['COUNTERFLOW_PORT'])"
ENTRYPOINT ["counterflow"]
CMD ["serve"]
