"""What a carrier's customers come for, and the tools that serve each need."""

from graph.needs import Need

TRACK, PROOF = "track_package", "delivery_details"
QUOTE, ESTIMATE = "quote_shipping", "estimate_delivery"


def _case(name: str, description: str, reported: str = "") -> Need:
    return Need(name, reported or name, description, "parcel", (TRACK,), also=(PROOF,), is_case=True)


def _journey(name: str, description: str, *tools: str, reported: str = "") -> Need:
    return Need(name, reported or name, description, reported or name, tools)


# Values that come with no request start the first need here that takes the most of them.
NEEDS = {
    need.name: need
    for need in (
        _case("where_is", "wants the status or date of a parcel that was sent"),
        _case("late", "says that a parcel is late, stuck or hasn't come", "where_is"),
        _case("not_received", "hasn't got a parcel that is marked delivered"),
        _case("missed_delivery", "missed a delivery, or disputes an attempt"),
        _case("change_delivery", "wants a delivery changed, held or stopped"),
        _case("claim", "has a damaged, opened or lost parcel"),
        _case("charges", "has a parcel at customs, or charges to pay on it"),
        _case("when", "asks at what time of day the parcel will come", "where_is"),
        _case("meaning", "asks what the status just shown means", "where_is"),
        _case("next_step", "asks what to do now about the parcel just shown", "where_is"),
        _case("investigate", "asks for a search or an investigation", "where_is"),
        _case("who_took", "asks who signed for a parcel, or where it was left", "not_received"),
        _journey("route", "asks whether or where we ship", "get_route"),
        _journey("transit_time", "asks when a parcel that is not yet sent would arrive", ESTIMATE),
        _journey("price", "asks the price of sending a parcel", QUOTE),
        _journey("price_and_time", "asks for both the price and the arrival date", QUOTE, ESTIMATE, reported="price"),
        Need("services", "services", "asks for the list of optional extras", tools=("list_services",)),
        Need("find_point", "find_point", "looks for a shop, locker or depot"),
        Need("claim_question", "claim", "asks about the rules for claims"),
        Need("charges_question", "charges", "asks about the rules for customs and duty"),
    )
}
