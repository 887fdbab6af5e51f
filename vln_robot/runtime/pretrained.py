"""Other people's pretrained weights: fetched by name, checked by checksum, and kept in a folder."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Annotated

import msgspec

from vln_robot.core.errors import InputError, VlnError
from vln_robot.core.files import read_checked
from vln_robot.core.settings import Record

FOLDER_VARIABLE = "VLN_ROBOT_WEIGHTS"
_NAME = r"[A-Za-z0-9][\w.-]*"


class Pretrained(Record, frozen=True, kw_only=True):
    """One file of a model on Hugging Face."""

    model: Annotated[str, msgspec.Meta(pattern=rf"^{_NAME}/{_NAME}\Z")]
    revision: Annotated[str, msgspec.Meta(pattern=rf"^{_NAME}\Z")]
    file: Annotated[str, msgspec.Meta(pattern=rf"^{_NAME}\Z")]
    sha256: str

    def path(self, folder: Path | None = None) -> Path:
        return (folder or weights_folder()) / self.model / self.file

    def read(self, folder: Path | None = None) -> bytes:
        """From the folder. A file that is missing or damaged there is downloaded first."""
        path, found = self.path(folder), "is missing"
        if path.exists():
            try:
                return read_checked(path, self.sha256, "download")
            except InputError:
                found = "is damaged"
        try:
            return self._download(path)
        except Exception as error:  # the hub's client passes on whatever its connection raises
            raise VlnError(
                f"{path} {found}, and cannot be downloaded from huggingface.co ({error}). "
                "Where there is a connection, run `vln-robot download --output DIR`; then copy "
                f"DIR here and set {FOLDER_VARIABLE}=DIR. The model `compact` needs no download"
            ) from error

    def _download(self, path: Path) -> bytes:
        """Only a file whose checksum is right takes the place of `path`."""
        from huggingface_hub import hf_hub_download

        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            fetched = Path(
                hf_hub_download(self.model, self.file, revision=self.revision, local_dir=scratch)
            )
            data = read_checked(fetched, self.sha256, "download")
            fetched.replace(path)
        return data


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vln_robot"


def weights_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or cache_folder() / "pretrained").expanduser()
