import pytest
from matplotlib.figure import Figure

from subject.plots.style import finish


@pytest.mark.parametrize(
    ("limits", "kept"), [((2, 8), True), ((2, 190), True), ((2, 200), False), ((200, 2), False)]
)
def test_a_logarithmic_axis_keeps_its_minor_ticks_below_two_decades(limits, kept):
    ax = Figure().subplots()
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=limits)
    finish(ax, "x", "y", "")
    assert [len(axis.get_minorticklocs()) > 0 for axis in (ax.xaxis, ax.yaxis)] == [kept, kept]
