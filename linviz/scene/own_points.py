"""The points that the user draws on an empty plane. All tasks share them."""

from msgspec.structs import replace

from linviz.scene.scene import Dataset, Scene
from linviz.scene.tables.generators import EMPTY_PLANE


def is_own(data: Dataset) -> bool:
    return data.recipe is not None and data.recipe.generator == EMPTY_PLANE.name


def is_from_generator(data: Dataset) -> bool:
    """Once every generated point is gone, what is drawn has nothing to do with the generator."""
    return bool(data.recipe and len(data.table) and data.table.ids.values[0] < len(data.unedited)) and not is_own(data)


def own_points(scene: Scene) -> Dataset | None:
    """The user's drawn points, whether shown or set aside."""
    return next((data for data in (scene.data, scene.drawn) if data and is_own(data)), None)


def with_own_points(scene: Scene, points: Dataset) -> Scene:
    """Replace the drawn points wherever the scene holds them."""
    if is_own(scene.data):
        return replace(scene, data=points)
    return replace(scene, drawn=points) if own_points(scene) else scene


def has_one_class(data: Dataset) -> bool:
    """Whether these are drawn points that all belong to the first class."""
    return is_own(data) and not data.table[EMPTY_PLANE.target].values.any()
