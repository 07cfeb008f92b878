"""Import a Hugging Face model into Ollama."""

import shutil
from hashlib import sha256
from pathlib import Path, PurePosixPath

import ollama
from huggingface_hub import HfApi, get_hf_file_metadata, get_token, hf_hub_url
from huggingface_hub.file_download import http_get

from parceldesk.console import notify
from parceldesk.errors import OperatorError

CHAT_TEMPLATE_MARK = b"<|im_start|>"
CHATML = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"


def import_model(client: ollama.Client, repository: str, name: str, cache: Path) -> None:
    files = [file for file in HfApi().list_repo_files(repository) if _is_needed(PurePosixPath(file))]
    if not any(file.endswith(".safetensors") for file in files):
        raise OperatorError(f"hf:{repository} has no safetensors weights. Name a model that has.")
    folder = cache / "downloads" / repository.replace("/", "--")
    paths = {file: download(hf_hub_url(repository, file), file, folder) for file in files}
    notify(f"Importing {repository} into Ollama; a chat model takes a minute or two")
    blobs = {file: client.create_blob(path) for file, path in paths.items()}
    if "modules.json" in files:  # the mark of an embedding model, which is small and loses by rounding
        client.create(name, files=blobs)
    else:
        tokenizer = paths.get("tokenizer_config.json")
        chatml = tokenizer and CHAT_TEMPLATE_MARK in tokenizer.read_bytes()
        client.create(name, files=blobs, quantize="q8_0", template=CHATML if chatml else None)
    shutil.rmtree(folder)


def _is_needed(file: PurePosixPath) -> bool:
    ours = len(file.parts) == 1 or file.parts[0][0].isdigit()  # 1_Pooling/, but not onnx/
    return ours and file.suffix in {".json", ".safetensors", ".txt", ".model"}


def download(url: str, title: str, folder: Path) -> Path:
    """Fetch a file, from where the last try stopped. The hub's own downloader starts over."""
    remote = get_hf_file_metadata(url, timeout=60)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / sha256(f"{url} {remote.etag}".encode()).hexdigest()
    with path.open("ab") as file:
        if file.tell() != remote.size:
            http_get(
                url,
                file,
                resume_size=file.tell(),
                headers={"Authorization": f"Bearer {token}"} if (token := get_token()) else {},
                expected_size=remote.size,
                displayed_filename=title,
            )
    return path
