from time import process_time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = (
    "0 1 12 31 2027 999999 / . , - x ½ 1/0 kg lb oz st cm m ft in half a and two hundred point the of may next week "
    "friday after at pm : ' days first last month to from paris us trk @ é İ ſ K ٣ ² ſix frİday"
)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(pieces=st.lists(st.sampled_from([*PIECES.split(), *"    "]), max_size=12), gap=st.sampled_from(["", " "]))
def test_readers_never_fail_and_read_their_own_values_back(readers, pieces, gap):
    text = gap.join(pieces)
    for name, reader in readers.items():
        for mention in reader.find(text):
            assert mention.kind == name
            assert 0 <= mention.start < mention.end <= len(text)
            assert mention.value is not None or mention.note
            if mention.value is not None and name in ("weight", "day", "place"):
                assert reader.parse(mention.value) == mention.value


@pytest.mark.parametrize(
    "piece",
    ["Paris 5 kg 40x30x20 cm, ", "1 ", "1", "1,", "1x", "1-", "1 cm ", "one ", "a", "a ", "a.", "a1", "TRK1", " ", "friday at 6pm ", "qzx wvk "],
)  # fmt: skip
def test_the_longest_message_is_read_quickly(readers, piece):
    text = (piece * 2000)[:2000]
    for reader in readers.values():
        list(reader.find(text[:100]))  # patterns are compiled on first use
    started = process_time()
    for reader in readers.values():
        list(reader.find(text))
    assert process_time() - started < 0.25  # several times the usual, for a busy machine
