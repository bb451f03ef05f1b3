from linviz.gui.panels.controls import ControlWidget
from linviz.gui.widgets import NumberField
from tests.scenes import noisy_cells, scene_with


def test_a_control_that_comes_back_is_the_same_widget_with_the_new_value(launch):
    app = launch(scene_with(noisy_cells(), "knn-regression", k=3))
    panel, field = app.window.model_panel, app.find("Neighbors k", NumberField)

    def show(scene):
        app.session.edit(lambda _: scene)
        app.settle()

    show(scene_with(noisy_cells(), "ridge"))
    assert not field.isVisible()
    made = set(panel.findChildren(ControlWidget))
    show(scene_with(noisy_cells(), "knn-regression", k=7))
    assert app.find("Neighbors k", NumberField) is field
    assert field.text() == "7"
    assert set(panel.findChildren(ControlWidget)) == made
