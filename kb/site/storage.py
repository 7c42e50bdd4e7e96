"""Attachments in an S3-compatible bucket, for sites with several nodes."""

import io
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

_READ_AHEAD_BYTES = 1024**2


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Aliyun OSS, Tencent COS and Huawei OBS refuse the checksum trailer that boto3 would send.
        only_if_required = Config(
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        self.client_config: Config = self.client_config.merge(only_if_required)

    def _open(self, name: str, mode: str = "rb") -> "File[bytes]":
        """Open a file to read in ranges. django-storages would download all of it first."""
        stored = self.bucket.Object(self._normalize_name(name))
        return File(io.BufferedReader(_Ranges(stored), _READ_AHEAD_BYTES), name)


class _Ranges(io.RawIOBase):
    def __init__(self, stored: Any) -> None:
        self.stored = stored
        self.position = 0
        try:
            self.size: int = stored.content_length
        except ClientError as error:
            is_missing = error.response["Error"]["Code"] in ("404", "NoSuchKey")
            raise (FileNotFoundError if is_missing else OSError)(str(error)) from error
        except BotoCoreError as error:
            raise OSError(str(error)) from error

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.size}
        self.position = origins[whence] + offset
        return self.position

    def readinto(self, buffer: Any) -> int:
        end = min(self.position + len(buffer), self.size)
        if end <= self.position:
            return 0
        data = self.stored.get(Range=f"bytes={self.position}-{end - 1}")["Body"].read()
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)

    def readall(self) -> bytes:
        return self.read(max(self.size - self.position, 0)) or b""
