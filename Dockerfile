FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN uv venv /opt/askai && uv pip install --python /opt/askai --compile-bytecode --no-cache --constraint constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/askai /opt/askai
RUN useradd --create-home --uid 1000 askai && install -d -o askai -m 700 /data
# One volume holds the data folder and the downloaded models.
ENV PATH=/opt/askai/bin:$PATH ASKAI_HOME=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
USER askai
WORKDIR /data
VOLUME /data
EXPOSE 4321
CMD ["askai", "serve", "--host", "0.0.0.0"]
