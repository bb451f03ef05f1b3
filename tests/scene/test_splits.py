from linviz.scene.scene import Split
from linviz.scene.splits import dealt
from linviz.scene.table import TEST, TRAIN, VALIDATION
from tests.scenes import table_of


def test_one_row_trains_though_the_shares_round_to_all():
    sets = dealt(table_of({"y": [1.0, 2, 3]}), Split(validation=0.5, test=0.4), generated=False).sets.values
    assert sorted(sets) == sorted([TRAIN, VALIDATION, TEST])
