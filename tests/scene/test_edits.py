import pytest

from linviz.base.notices import Refusal
from linviz.catalog import all_models, resolve
from linviz.catalog.common import BASIS, DEGREE, LAMBDA
from linviz.scene import edits, sources
from linviz.scene.checks import check_lesson
from linviz.scene.pins import pin_fit, remove_pin
from linviz.scene.points import remove_points
from linviz.scene.scene import TASKS
from linviz.scene.sources import opening_scene
from tests.scenes import configured, lesson_of, noisy_cells, scene_with


def test_settings_carry_over_where_they_mean_the_same():
    lasso = edits.choose_model(configured(opening_scene(), lam=0.5, solver="gd"), "lasso")
    assert (lasso.settings[LAMBDA], lasso.settings[DEGREE]) == (0.5, 9)
    robust = dict(resolve(edits.choose_model(lasso, "robust").settings).pairs)
    assert (robust["lambda"], robust["solver"], robust["degree"]) == (0, "auto", 9)


def test_any_model_can_follow_any_other():
    for first in all_models().values():
        scene = edits.choose_model(opening_scene(first.task), first.name)
        for parameter in first.parameters:
            unusual = parameter.choices[-1][0] if parameter.choices else parameter.default
            scene = edits.set_value(scene, parameter, unusual)
        for second in (model for model in all_models().values() if model.task == first.task):
            assert resolve(edits.choose_model(scene, second.name).settings).model == second.name


@pytest.mark.parametrize(
    ("parameter", "value"), [(LAMBDA, -1), (LAMBDA, "nan"), (DEGREE, 2.5), (DEGREE, 21), (BASIS, "wavelet")]
)
def test_an_illegal_value_is_refused(parameter, value):
    with pytest.raises(Refusal, match=parameter.name):
        edits.set_value(opening_scene(), parameter, value)


def test_going_back_to_polynomials_caps_the_degree():
    scene = edits.set_value(edits.set_value(opening_scene(), BASIS, "fourier"), DEGREE, 50)
    assert edits.set_value(scene, BASIS, "polynomial").settings[DEGREE] == 20


def test_the_textbook_form_comes_and_goes():
    textbook = edits.set_textbook(opening_scene(), True)
    assert edits.is_textbook(textbook)
    assert edits.set_textbook(textbook, False) == opening_scene()


def test_a_new_target_is_no_feature():
    scene = scene_with(noisy_cells())
    assert edits.set_target(scene, "u").columns.features == ("v", "color", "y")
    assert edits.set_target(edits.set_features(scene, ("color", "u")), "u").columns.features == ("color",)


def test_eight_models_are_pinned_once_each_and_keep_their_colors():
    scene = opening_scene()
    for degree in (0, 1, 2, 3, 3, 4, 5, 6, 7):
        scene = pin_fit(configured(scene, degree=degree))
    with pytest.raises(Refusal, match="up to 8"):
        pin_fit(configured(scene, degree=8))
    scene = pin_fit(configured(remove_pin(scene, scene.display.pins[1]), degree=8))
    assert {pin.settings[DEGREE]: pin.color for pin in scene.display.pins} == {0: 0, 8: 1} | {d: d for d in range(2, 8)}
    assert edits.set_transform(scene, "x", "log").display.pins == scene.display.pins
    assert edits.set_transform(scene, "y", "log").display.pins == ()


def test_a_new_sample_hides_the_test_rows_again():
    assert not sources.new_sample(edits.toggle_test(opening_scene())).display.test_revealed


def test_each_task_keeps_its_own_points_and_model():
    scene = start = edits.choose_model(remove_points(opening_scene(), [1, 2]), "lasso")
    for task in (*TASKS[1:], "regression"):
        scene = sources.switch_task(scene, task)
        assert scene.task == task
        check_lesson(lesson_of(scene))
    assert (scene.data, scene.settings) == (start.data, start.settings)
    assert len(scene.parked) == 3


def test_an_opened_table_comes_along_to_every_task():
    drawn = remove_points(opening_scene(), [1])
    scene = sources.open_table(drawn, scene_with(noisy_cells()))
    targets = {}
    for task in (*TASKS[1:], "regression"):
        scene = sources.switch_task(remove_points(scene, [len(targets)]), task)
        targets[task] = scene.columns.target
        assert len(scene.data.table) == 60 - len(targets)
        check_lesson(lesson_of(scene))
    assert targets == {"classification": "color", "clustering": None, "projection": None, "regression": "y"}
    assert sources.back_to_drawn(scene).data == drawn.data


def test_a_generator_of_many_features_resets_the_degree():
    assert sources.choose_generator(opening_scene(), "sparse").settings[DEGREE] == 1
    assert sources.choose_generator(opening_scene(), "step").settings[DEGREE] == 9


def test_a_table_without_held_out_rows_has_no_other_sample():
    with pytest.raises(Refusal, match="no other sample"):
        sources.new_sample(scene_with(noisy_cells()))


def test_a_value_is_checked_against_the_model_that_gets_it():
    with pytest.raises(Refusal, match="above 0"):
        edits.set_value(edits.choose_model(opening_scene("classification"), "svm"), LAMBDA, 0.0)


def test_a_whole_number_too_large_to_count_with_is_refused():
    scene = edits.choose_model(opening_scene("classification"), "knn")
    with pytest.raises(Refusal, match="at most"):
        edits.set_value(scene, all_models()["knn"].knob, 1e300)
