from linviz.files.library import example_scene


def test_examples_keep_the_features_that_their_lessons_speak_of():
    assert example_scene("anscombe").columns.features == ("x",)
    assert "day_of_year" in example_scene("weather-wide").columns.features
