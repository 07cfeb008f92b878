"""What Streamlit runs. It puts this folder on the import path, so nothing else lives here."""

from parceldesk.web.pages import show_page

show_page()
