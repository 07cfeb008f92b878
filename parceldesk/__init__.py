"""The application: settings, commands, pages and stored records."""

import os

# Set before any library loads. LangSmith would otherwise upload conversations wherever its variables are inherited.
os.environ |= {
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING": "",
    "LANGCHAIN_TRACING_V2": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OPENBLAS_NUM_THREADS": "1",  # its idle threads spin, and take the cores from the embedder
}
