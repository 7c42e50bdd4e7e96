"""Attachments in a real S3-compatible server."""

import boto3
import pytest

from tests.support import logs, services
from tests.support.certificates import Certificates
from tests.support.site import Site
from tests.support.stand_in import stand_in
from tests.system.test_backup import upload

KEYS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
KEYS |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
KEYS |= {"DEJALOG_S3_URL": "s3://logs/site", "NO_PROXY": "127.0.0.1"}


@pytest.mark.slow
@pytest.mark.needs("SeaweedFS")
def test_a_log_in_several_parts_is_stored_analysed_and_read_back(tmp_path):
    log = logs.HEALTHY * 60_000 + logs.missing_module()
    with services.seaweedfs(KEYS) as endpoint:
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        boto3.client("s3", "us-east-1", endpoint_url=endpoint, **keys).create_bucket(Bucket="logs")
        site = Site(tmp_path, AWS_ENDPOINT_URL=endpoint, **KEYS)
        token = site.token("ana")
        with site.serving():
            files = [upload(site, token, log)["id"]]
            thread = site.api(token, "threads/", {"text": "", "attachments": files})
            site.links(token, thread)
            assert "No module named" in site.get(f"/threads/{thread['id']}/")
            assert site.get("/attachments/1/") == log


def test_an_upload_carries_no_checksum_trailer(tmp_path):
    """boto3 sends one only over TLS."""
    certificates = Certificates(tmp_path)
    code = """
from io import BytesIO
from django.core.files.storage import default_storage
default_storage.save("name", BytesIO(b"content"))
"""
    with stand_in(lambda call: "", certificates.server_context()) as server:
        trust = {"AWS_CA_BUNDLE": str(certificates.authority)}
        site = Site(tmp_path, AWS_ENDPOINT_URL=server.url, **trust, **KEYS)
        assert site.run("shell", "--command", code, timeout=40).returncode == 0
    (call,) = server.calls
    assert (call.body, call.headers["x-amz-trailer"]) == (b"content", None)
