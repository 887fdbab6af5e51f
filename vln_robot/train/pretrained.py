"""Files of pretrained models, from Hugging Face or from a folder."""

from pathlib import Path

from vln_robot.core.errors import VlnError


def download(model: str, name: str) -> Path:
    if Path(model).is_dir():
        return Path(model) / name
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, name))
    except (OSError, ValueError) as error:
        raise VlnError(
            f"cannot download {name} of {model} from huggingface.co: "
            "check the name and the connection, or name a folder that holds the model"
        ) from error
