"""Pretrained models: pinned revisions, fetched once and then used offline."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from cookref.errors import CookrefError

REVISIONS = {
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "google/siglip-base-patch16-224": "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "microsoft/xclip-base-patch32": "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "timm/vit_base_patch32_clip_224.openai": "a6f597a30f7b82c51704746581f9a4e41421e878",
}


class MissingModelError(CookrefError):
    """A fault of no one recipe, so a batch stops at it."""


def pinned(model: str) -> str:
    """`name@revision` for a model that cookref knows; any other name or folder stays as it is."""
    return f"{model}@{REVISIONS[model]}" if model in REVISIONS else model


# A params field that names a model. Saved configs then record its revision.
ModelName = Annotated[str, AfterValidator(pinned)]


def local_folder(model: str) -> Path | None:
    """The folder that a name stands for, if any.

    An experiment runs in a copy of the project, which lacks what git does not track: the folder,
    or only its weights. So the original, to which DVC_ROOT leads, comes first.
    """
    path = Path(os.path.expanduser(model))
    return next(filter(Path.is_dir, (os.environ.get("DVC_ROOT", "") / path, path)), None)


def model_file(model: str, name: str) -> Path | None:
    """One file of a model, or None where the model has no such file.

    `model` is a local folder, a hub name, or `name@revision`.
    """
    if folder := local_folder(model):
        return folder / name if (folder / name).is_file() else None
    import huggingface_hub as hub
    from huggingface_hub import errors

    from cookref.runtime.hub_download import NETWORK_ERRORS, download

    repository, _, revision = pinned(model).partition("@")
    try:
        # The cache also remembers which files do not exist, so a pinned model needs no network.
        if cached := hub.try_to_load_from_cache(repository, name, revision=revision or None):
            return Path(cached) if isinstance(cached, str) else None
        return download(repository, name, revision or None)
    except errors.RemoteEntryNotFoundError:
        return None
    except (*NETWORK_ERRORS, errors.HFValidationError) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise MissingModelError(
            f"Cannot get {name} of the model {model}: {cause}\n"
            "Connect to the network and run this again: a download resumes where it stopped. "
            "Or download it elsewhere, and give its folder as "
            "--encoder, --speech-model or in params.yaml, or name a copied Hugging Face cache in "
            "HF_HUB_CACHE."
        ) from None


def model_folder(model: str, *names: str) -> Path:
    """A folder that holds all the named files of a model."""
    for name in names:
        path = model_file(model, name)
        if path is None:
            raise MissingModelError(
                f"The model {model} has no {name}. Choose another model or folder."
            )
        folder = path.parent
    return folder
