from linviz.catalog.common import LAMBDA
from linviz.controls.control import stepped
from tests.views.drawn import scene_from


def test_turning_lambda_down_goes_by_round_numbers_and_ends_at_zero():
    scene, visited = scene_from("line", "ridge", lam=1.0), []
    for _ in range(40):
        scene = stepped(scene, LAMBDA.name, -1)
        visited.append(scene.settings[LAMBDA])
    assert visited[:3] == [0.5, 0.2, 0.1]
    assert visited[-1] == 0
