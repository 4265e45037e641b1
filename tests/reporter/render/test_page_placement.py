from reporter.render.page_placement import Block, arrange


def text(height):
    return Block(height, 0, None, splits=True, heading=False)


def figure(height):
    return Block(height, 20, "Figure", splits=False, heading=False)


def test_a_figure_that_fits_stays_where_it_is():
    assert arrange([text(300), figure(300), text(300)], page=1000) == [0, 1, 2]


def test_text_fills_the_gap_that_a_figure_would_leave():
    assert arrange([text(700), figure(400), text(100), text(300), text(50)], page=1000) == [0, 2, 3, 1, 4]


def test_figures_keep_their_order():
    assert arrange([text(700), figure(400), figure(50), text(100)], page=1000) == [0, 3, 1, 2]
