"""Choose the chat model: Ollama's, or any behind an OpenAI-compatible endpoint."""

from langchain_core.language_models import BaseChatModel

from graph.model import DEADLINE_SECONDS
from parceldesk.errors import OperatorError
from parceldesk.settings import Settings
from parceldesk.setup.ollama.models import Models


def chat_model(settings: Settings, models: Models) -> BaseChatModel:
    if not settings.chat_url:
        return models.chat(settings.chat_model)
    if not settings.chat_model:
        raise OperatorError("With PARCELDESK_CHAT_URL, set PARCELDESK_CHAT_MODEL to the endpoint's name for its model.")
    from langchain_openai import ChatOpenAI  # noqa: PLC0415 - slow to import

    is_imported = settings.chat_model.startswith("hf:")  # into Ollama, so the endpoint is Ollama's own
    return ChatOpenAI(
        model=models.chat(settings.chat_model).model if is_imported else settings.chat_model,
        base_url=settings.chat_url,
        api_key=settings.chat_key,  # always given, or OPENAI_API_KEY would be sent to whatever endpoint this is
        temperature=0,
        max_completion_tokens=200,
        timeout=DEADLINE_SECONDS,
        max_retries=0,
        stream_usage=True,
        use_responses_api=False,
    )
