"""The table behind a plot that has a point for each row."""

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.text.listing import Listing
from linviz.core.arrays import Vector
from linviz.scene.scene import Scene
from linviz.scene.tables.table import SET_NAMES
from linviz.views.parts.rows import in_sight


def row_listing(scene: Scene, placed: RowPositions, *columns: tuple[str, Vector], beside: str = "") -> Listing:
    """The rows in sight, with their names and their cells in the data's column `beside`."""
    seen, table = in_sight(scene, placed.sets), scene.data.table
    places = table.ids.values.searchsorted(placed.ids[seen])
    own = (table[name] for name in dict.fromkeys((scene.columns.label, beside)) if name)
    return Listing.of(
        ("row", placed.ids[seen].astype(int) + 1),
        ("set", np.array(SET_NAMES)[placed.sets[seen].astype(int)]),
        *(
            (one.name, one.values[places] if one.kind == "number" else [*map(one.text, one.values[places])])
            for one in own
        ),
        *((name, values[seen]) for name, values in columns),
    )
