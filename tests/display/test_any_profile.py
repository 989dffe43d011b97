import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from handloop.display.profile import parse_profile, shipped_profiles
from handloop.display.renderer import Renderer
from handloop.display.warp import build_table
from handloop_types import BadInputError

CALIBRATION = "\n[calibration]\noffset_x_px = 0\nrotation_deg = 0\nscale = 1\nbrightness = 1\n"
NUMBERS = st.sampled_from([0, 1e-9, 0.01, 1, 89.99, 90, 179.9, 1e6, -1]) | st.floats(-3000, 3000)


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(sorted(shipped_profiles())), st.data())
def test_any_numbers_give_a_finite_table_or_a_clear_refusal(name, data):
    text = re.sub(r"(width|height)_px = \d+", r"\1_px = 96", shipped_profiles()[name])
    lines = (text if "[calibration]" in text else text + CALIBRATION).splitlines()
    places = [
        i
        for i, line in enumerate(lines)
        if re.match(r"(?!width_px|height_px|format)\w+ = -?\d", line)
    ]
    for place in data.draw(st.lists(st.sampled_from(places), min_size=1, max_size=2)):
        lines[place] = f"{lines[place].split()[0]} = {data.draw(NUMBERS | st.floats())}"
    try:
        table = build_table(parse_profile("\n".join(lines)))
    except BadInputError as error:
        assert "\n" not in str(error)
        return
    assert all(np.isfinite(part).all() for part in (table.places, table.gains, table.footprints))
    assert Renderer(table, 13, 9).render(np.full((9, 13, 3), 255, np.uint8)).shape == (96, 96, 3)
