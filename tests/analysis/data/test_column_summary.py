import numpy as np

from linviz.analysis.data.column_summary import column_summary
from linviz.scene.tables.table import Column


def test_hidden_rows_stay_out_of_the_bars_but_their_missing_cells_count():
    column = Column("y", np.array([0, 0, 1, 1, 1, np.nan]))
    summary = column_summary(column, visible=np.array([True, True, True, False, False, False]))
    assert (summary.bars.tolist(), summary.missing) == ([2, 1], 1)
