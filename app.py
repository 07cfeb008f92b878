"""The chat page: `streamlit run app.py`."""

import streamlit as st

from parceldesk.web.server import app_options

app = st.App(**app_options())
