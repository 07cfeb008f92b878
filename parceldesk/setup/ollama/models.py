"""Get the chat and embedding models into Ollama, and connect to them."""

from dataclasses import dataclass
from pathlib import Path

import httpx
import ollama
from filelock import FileLock
from langchain_ollama import ChatOllama, OllamaEmbeddings

from knowledge.embedder import Embedder
from knowledge.live import DEADLINE_SECONDS, LiveEmbeddings
from parceldesk.console import notify, progress
from parceldesk.errors import OperatorError
from parceldesk.setup.ollama.server import UNFINISHED

KEEP_LOADED_SECONDS = 24 * 3600
SMALL_EMBEDDER = 50_000_000  # parameters; one thread is enough for these


@dataclass(frozen=True)
class Choice:
    """The model to use when none is named, and its substitute when Ollama's library is out of reach."""

    variable: str
    default: str
    substitute: str


CHAT = Choice("PARCELDESK_CHAT_MODEL", "llama3.2", "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct")
EMBED = Choice("PARCELDESK_EMBED_MODEL", "all-minilm", "hf:sentence-transformers/all-MiniLM-L6-v2")


def ollama_name(model: str) -> str:
    name = f"hf/{model[3:].replace('/', '--')}" if model.startswith("hf:") else model
    return (name if ":" in name.rpartition("/")[2] else f"{name}:latest").lower()


class Models:
    def __init__(self, host: str, cache: Path) -> None:
        self._host, self._cache = host, cache
        self._client = ollama.Client(host, timeout=httpx.Timeout(1800, connect=10))

    @property
    def url(self) -> str:
        return str(self._client._client.base_url).rstrip("/")

    def embedder(self, named: str | None) -> Embedder:
        name = self.provide(named, EMBED)
        details = self._capable(name, "embedding", EMBED).modelinfo or {}
        limit = next((int(size) for key, size in details.items() if key.endswith(".context_length")), 256)
        # Threads wait for each other, so while the chat model has the cores, two are 17 times slower than one.
        threads = 1 if details.get("general.parameter_count", SMALL_EMBEDDER) < SMALL_EMBEDDER else None
        patient, prompt = (
            OllamaEmbeddings(
                model=name,
                base_url=self._host,
                num_thread=threads,
                keep_alive=KEEP_LOADED_SECONDS,
                client_kwargs={"timeout": seconds},
            )
            for seconds in (120, DEADLINE_SECONDS)
        )
        return Embedder(patient, f"{name}@{self._digests()[name][:12]}", limit, LiveEmbeddings(prompt))

    def chat(self, named: str | None) -> ChatOllama:
        name = self.provide(named, CHAT)
        self._capable(name, "completion", CHAT)
        return ChatOllama(
            model=name,
            base_url=self._host,
            temperature=0,
            reasoning=False,
            num_ctx=4096,
            num_predict=200,
            keep_alive=KEEP_LOADED_SECONDS,
            client_kwargs={"timeout": 45},
        )

    def provide(self, named: str | None, choice: Choice) -> str:
        """Return the model's name in Ollama. One that is there already needs no network."""
        # The substitute comes first: once an index is built on it, it stays in use.
        wanted = [named] if named else [choice.substitute, choice.default]
        if present := [name for name in map(ollama_name, wanted) if name in self._digests()]:
            return present[0]
        try:
            return self._fetch(named or choice.default, choice)
        except OperatorError as error:
            if named:
                raise
            notify(f"Ollama's library can't be reached ({error.__cause__}). Using {choice.substitute} instead.")
            return self._fetch(choice.substitute, choice)

    def _fetch(self, model: str, choice: Choice) -> str:
        name = ollama_name(model)
        with FileLock(self._cache / "models.lock"):
            if name in self._digests():  # another process got it while we waited
                return name
            (self._cache / UNFINISHED).touch()
            try:
                self._import(model[3:], name) if model.startswith("hf:") else self._pull(name)
            except OperatorError:
                raise
            except Exception as error:  # two clients and two HTTP libraries, with no common base class
                raise OperatorError(
                    f"The model {model} could not be fetched: {error}\nCheck the network and "
                    f"{choice.variable}, then run again: the download carries on where it stopped."
                ) from error
            (self._cache / UNFINISHED).unlink()
        return name

    def _import(self, repository: str, name: str) -> None:
        from parceldesk.setup.ollama.huggingface import import_model  # noqa: PLC0415 - slow, and needed once

        notify(f"Downloading {repository} from Hugging Face")
        import_model(self._client, repository, name, self._cache)

    def _pull(self, name: str) -> None:
        layers: dict[str, tuple[int, int]] = {}
        with progress(f"Pulling {name}", "B") as show:
            for update in self._client.pull(name, stream=True):
                if update.digest and update.total:
                    layers[update.digest] = (update.completed or 0, update.total)
                    show(*map(sum, zip(*layers.values(), strict=True)))

    def _digests(self) -> dict[str, str]:
        return {str(model.model).lower(): str(model.digest) for model in self._client.list().models}

    def _capable(self, name: str, capability: str, choice: Choice) -> ollama.ShowResponse:
        shown = self._client.show(name)
        if shown.capabilities and capability not in shown.capabilities:
            raise OperatorError(
                f"{name} can't do {capability}. Set {choice.variable} to a model like {choice.default}."
            )
        return shown
