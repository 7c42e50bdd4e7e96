FROM python:3.12-slim AS build
WORKDIR /source
RUN python -m venv /opt/dejalog
COPY requirements/ocr.lock .
RUN /opt/dejalog/bin/pip install --no-cache-dir --require-hashes -r ocr.lock
COPY . .
RUN /opt/dejalog/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home dejalog && install -d -o dejalog -m 700 /data
COPY --from=build /opt/dejalog /opt/dejalog
ENV PATH=/opt/dejalog/bin:$PATH DEJALOG_DATA_DIR=/data PYTHONUNBUFFERED=1
USER dejalog
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["dejalog", "serve", "--host", "0.0.0.0"]
