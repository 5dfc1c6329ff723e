import json
import subprocess
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from privobs.tracking.tc_string import decode_tc_string
from tests.support.tcf import CONSENT, LIBRARIES, REFUSAL

# Few and scattered vendors make the library write ranges, and many make it write a bit for each.
ENCODE = """
const { TCModel, SegmentEncoder } = require(process.argv[1]);
const strings = JSON.parse(process.argv[2]).map(([purposes, vendors, legitimate]) => {
  const model = Object.assign(new TCModel(), { cmpId: 300, vendorListVersion: 100 });
  model.purposeConsents.set(purposes);
  model.vendorConsents.set(vendors);
  model.vendorLegitimateInterests.set(legitimate);
  return SegmentEncoder.encode(model, "core");
});
console.log(JSON.stringify(strings));
"""


def test_it_reads_what_the_iabs_library_writes():
    choices = [[[], [], []], [[1, 10], [1, 2, 3, 900], [755]], [[24], list(range(1, 400, 2)), list(range(50, 1200))]]
    command = ["node", "-e", ENCODE, LIBRARIES / "core" / "lib" / "cjs", json.dumps(choices)]
    decoded = map(decode_tc_string, json.loads(subprocess.run(command, capture_output=True, check=True).stdout))
    assert [
        [sorted(each.purposes), sorted(each.vendors), sorted(each.legitimate_vendors)] for each in decoded
    ] == choices


def test_every_field_of_a_consent():
    string = decode_tc_string(CONSENT)
    assert (string.updated, string.platform_id) == (datetime(2026, 3, 1, tzinfo=UTC), 28)
    assert (string.language, string.country, string.vendor_list_version, string.policy_version) == ("EN", "DE", 100, 5)
    assert (string.special_features, string.legitimate_purposes) == ({1, 2}, {2, 7, 8, 9, 10, 11})
    assert string.disclosed_vendors == {10, 11, 12, 755}
    assert (string.grants_consent, decode_tc_string(REFUSAL).grants_consent) == (True, False)


@pytest.mark.parametrize("text", ["", "undefined", CONSENT[:30], "B" + CONSENT[1:], "é" * 50])
def test_anything_else_is_none(text):
    assert decode_tc_string(text) is None


@given(st.text("ACZaz09-_.", max_size=200))
def test_a_damaged_end_never_raises(end):
    string = decode_tc_string(CONSENT[:35] + end)
    assert string is None or string.platform_id == 28
