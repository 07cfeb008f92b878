"""What Streamlit runs. It puts this folder on the import path, so nothing else lives here."""

from parceldesk.web.chat import show_chat

show_chat()
