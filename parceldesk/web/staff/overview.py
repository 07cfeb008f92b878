"""Plots of how the assistant is doing."""

import time
from typing import Any

import pandas as pd
import streamlit as st

from parceldesk.web.site import Site

PERIODS = {"24 hours": 1, "7 days": 7, "30 days": 30, "90 days": 90}
OUTCOMES = {"answered": "Answered", "declined": "Declined", "handoff": "Handed off"}
LABELS = {"labelOverlap": True, "labelAngle": 0, "labelSeparation": 6}
BLUE, AMBER, PURPLE, GREEN, RED = "#0b5cad", "#e09b1a", "#7a52b3", "#2c8a4b", "#c53a2f"


def show(site: Site) -> None:
    st.subheader("Overview", anchor=False)
    period = st.segmented_control("The last", list(PERIODS), default="7 days", required=True)
    days, zone = PERIODS[period], site.desk.store.tariff().company.timezone
    rows = site.desk.records.turns.measures(since := time.time() - days * 86400)
    if not rows:
        st.info("No customer has written in this period.")
        return
    turns = pd.DataFrame(map(tuple, rows), columns=["at", "outcome", "feedback", "ms"])
    step, spelling = ("h", "%a %H:00") if days == 1 else ("D", "%d %b")

    def slots(times: Any) -> Any:
        return pd.to_datetime(pd.Index(times, dtype="int64"), unit="s", utc=True).tz_convert(zone).tz_localize(None)

    marks = {title: turns.outcome == name for name, title in OUTCOMES.items()}
    marks |= {"Thumbs up": turns.feedback > 0, "Thumbs down": turns.feedback < 0}
    slot = slots(turns["at"].astype("int64")).floor(step)
    every = pd.date_range(*slots([int(since), int(time.time())]).floor(step), freq=step)
    counts = pd.DataFrame(marks).groupby(slot).sum().reindex(every, fill_value=0)
    times = turns.ms.groupby(slot).quantile([0.5, 0.95]).unstack().reindex(every)
    times.columns = ["Median", "95th percentile"]
    counts.index = times.index = every.strftime(spelling)

    total, outcomes = counts.sum(), counts[list(OUTCOMES.values())]
    figures = {"Turns": f"{len(turns):,}"} | {name: f"{total[name] / len(turns):.0%}" for name in outcomes}
    figures["Thumbs up / down"] = f"{total['Thumbs up']:,} / {total['Thumbs down']:,}"
    figures["Median reply"] = f"{turns.ms.median():,.0f} ms"
    for column, (name, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, figure)
    left, right = st.columns(2, gap="large")
    with left:
        _plot("Turns", outcomes, [BLUE, AMBER, PURPLE])
        _plot("Feedback", counts[["Thumbs up", "Thumbs down"]], [GREEN, RED])
    with right:
        _plot("Share of turns", outcomes, [BLUE, AMBER, PURPLE], stack="normalize")
        _plot("Response time, ms", times.round(), [BLUE, AMBER], mark="line", stack=None)


def _plot(title: str, table: Any, colours: list[str], mark: str = "bar", stack: str | None = "zero") -> None:
    """As a Vega-Lite specification, since st.bar_chart spends longer on checking one than the page may take."""
    axis = {"format": "%"} if stack == "normalize" else {"tickMinStep": 1, "format": ",d"}
    encoding = {
        "x": {"field": "index", "type": "ordinal", "sort": None, "title": None, "axis": LABELS},
        "y": {"field": "value", "type": "quantitative", "title": None, "stack": stack, "axis": axis},
        "color": {"field": "variable", "title": None, "scale": {"domain": list(table), "range": colours}},
    }
    spec = {"title": title, "mark": {"type": mark, "point": True, "tooltip": True}, "encoding": encoding}
    st.vega_lite_chart(
        table.reset_index().melt("index"), spec | {"config": {"legend": {"orient": "bottom"}}}, height=270
    )
