import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from collatio.reader import order
from collatio.reader.pieces import mended
from collatio.reader.strip import HEIGHT, Cutter, Track


def track(left, right, y, size=20, role="text"):
    return Track(np.array([[left, y], [right, y]], float), size, role)


def arrange(tracks, right_to_left=False):
    return order.arrange(mended(tracks), right_to_left)


def column(left, right, top, count):
    return [track(left, right, top + 24 * row) for row in range(count)]


def starts(regions):
    return [tuple(line.baseline[0]) for region in regions for line in region]


@given(st.integers(1, 5), st.integers(3, 12), st.floats(-0.06, 0.06), st.integers(18, 80), st.randoms())
def test_bands_of_columns_under_headlines(columns, rows, skew, gutter, random):
    lines = []
    for top in (0, 500):
        lines.append(track(0, columns * (300 + gutter) - gutter, top, size=40))
        for left in range(0, columns * (300 + gutter), 300 + gutter):
            lines += column(left, left + 300, top + 50, rows)
    for line in lines:
        line.baseline = line.baseline @ [[np.cos(skew), np.sin(skew)], [-np.sin(skew), np.cos(skew)]]
    assert starts(arrange(random.sample(lines, len(lines)))) == starts([lines])


def test_gap_across_two_columns_does_not_make_bands():
    lines = [line for left in (0, 340) for top in (0, 300) for line in column(left, left + 300, top, 6)]
    assert starts(arrange(lines[::-1])) == starts([lines])


def test_line_broken_by_a_hole_is_joined():
    lines = [*column(0, 400, 0, 3), track(0, 150, 72), track(190, 400, 72), *column(0, 400, 96, 3)]
    [region] = arrange(lines)
    assert [line.length for line in region] == [400] * 7


def test_notes_and_glosses_follow_the_text():
    lines = [*column(100, 500, 0, 6), track(0, 60, 24, 12, "margin"), track(200, 260, 34, 10, "gloss")]
    assert [(region[0].role, len(region)) for region in arrange(lines)] == [
        ("text", 6),
        ("margin", 1),
        ("gloss", 1),
    ]


@given(st.floats(-0.3, 0.3), st.floats(12, 150), st.integers(1, 3))
def test_a_place_in_a_strip_maps_back_to_its_ink(slope, size, zoom):
    page = np.full((600, 800), 255, np.uint8)
    page[292:299, 397:404] = 0
    line = Track(np.array([[200, 300 - 200 * slope], [600, 300 + 200 * slope]]), size)
    strip = Cutter(page, (800 * zoom, 600 * zoom)).cut(line)
    assert strip.pixels.shape[0] == HEIGHT
    row, across = np.argwhere(strip.pixels < (int(strip.pixels.min()) + 255) / 2).mean(0)
    assert np.allclose(strip.to_page(np.array([across]), row)[0] / zoom, (400, 295), atol=1 + size / 25)


def test_line_run_across_a_gutter_is_cut():
    left, right = column(0, 300, 0, 9), column(330, 630, 0, 9)
    lines = [*left[:4], *left[5:], *right[:4], *right[5:], track(0, 630, 96)]
    assert starts(arrange(lines)) == starts([left, right])


def test_arabic_columns_begin_on_the_right():
    left, right = column(0, 300, 0, 5), column(360, 660, 0, 5)
    assert starts(arrange(left + right, right_to_left=True)) == starts([right, left])


def test_table_is_read_row_by_row():
    cells = [
        track(left, right, 24 * row) for row in range(6) for left, right in ((0, 150), (230, 300), (380, 520))
    ]
    [region] = arrange(cells[::-1])
    assert region[0].role == "table" and starts([region]) == starts([cells])
    assert [line.cell for line in region] == [(row, column) for row in range(6) for column in range(3)]


def test_line_that_grazes_the_next_column_does_not_break_the_order():
    first, second = column(0, 300, 0, 12), column(310, 610, 5, 12)
    first[5].baseline[1, 0] = 325
    assert starts(order.arrange(second + first)) == starts([first, second])


def test_line_numbers_between_columns_make_no_table():
    columns = [column(0, 300, 0, 6), column(370, 410, 0, 6), column(480, 780, 0, 6)]
    assert starts(arrange([line for each in columns for line in each])) == starts(columns)
