"""Downloads from the hub that resume. Its own library starts a file anew in each process."""

import hashlib
import re
from pathlib import Path

import httpx2
import huggingface_hub as hub
from huggingface_hub import constants
from huggingface_hub.file_download import http_get, repo_folder_name
from huggingface_hub.utils import WeakFileLock, build_hf_headers  # type: ignore[attr-defined]

NETWORK_ERRORS = (OSError, httpx2.HTTPError)


def download(repository: str, name: str, revision: str | None) -> Path:
    """The file in the hub's cache. What came before a fault or an interrupt is kept."""
    url = hub.hf_hub_url(repository, name, revision=revision)
    try:
        file = hub.get_hf_file_metadata(url)
    except NETWORK_ERRORS:
        pass  # The library tries again, remembers a missing file, or says what is wrong.
    else:
        # A large file's tag is its SHA-256. A small one arrives as one piece or not at all.
        is_large = (file.size or 0) > constants.DOWNLOAD_CHUNK_SIZE
        if file.size and is_large and file.etag and re.fullmatch("[0-9a-f]{64}", file.etag):
            _fetch_blob(url, name, repository, file.etag, file.size)
    return Path(hub.hf_hub_download(repository, name, revision=revision))


def _fetch_blob(url: str, name: str, repository: str, sha256: str, size: int) -> None:
    """Put it where the library looks first, under the library's own lock."""
    cache = Path(constants.HF_HUB_CACHE)
    folder = repo_folder_name(repo_id=repository, repo_type="model")
    blob, lock = cache / folder / "blobs" / sha256, cache / ".locks" / folder / f"{sha256}.lock"
    partial = blob.with_suffix(".incomplete")
    for path in blob, lock:
        path.parent.mkdir(parents=True, exist_ok=True)
    with WeakFileLock(lock):
        if blob.exists():
            return
        with partial.open("a+b") as file:
            if file.tell() < size:
                http_get(
                    url,
                    file,
                    resume_size=file.tell(),
                    headers=build_hf_headers() | {"Accept-Encoding": "identity"},
                    expected_size=size,
                    displayed_filename=name,
                )
            file.seek(0)
            is_whole = hashlib.file_digest(file, "sha256").hexdigest() == sha256
        if not is_whole:
            partial.unlink()
            raise OSError("it arrived damaged, and was deleted")
        partial.replace(blob)
