"""The left panel: where the data comes from, and how it is split."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of, number
from linviz.controls.control import recipe_controls
from linviz.files.library import examples
from linviz.gui.panels.card import Card
from linviz.gui.panels.controls import ControlList
from linviz.gui.panels.data.classes import ClassSection
from linviz.gui.panels.data.columns import ColumnSection
from linviz.gui.panels.data.row_rules import RowsButton
from linviz.gui.panels.data.split import SetChooser, SplitSection
from linviz.gui.panels.data.term_list import ROWS_SHOWN
from linviz.gui.panels.fold import Fold
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Label, Remark, button, column, heading, holder, row, set_shown, tip
from linviz.scene.edits import set_fill
from linviz.scene.exclusion import kept_table
from linviz.scene.own_points import is_from_generator, is_own
from linviz.scene.points import revert
from linviz.scene.scene import Dataset, Scene
from linviz.scene.sources import back_to_drawn, choose_generator, draw_your_own, is_supervised, new_sample
from linviz.scene.tables.generators import EMPTY_PLANE, GENERATORS, Counts
from linviz.scene.tables.table import SET_NAMES, TRAIN
from linviz.views.view import Context

LONGEST_NOTE = 85
LOW_WINDOW, ROWS_WHEN_LOW = 640, 4
"""In a lower window a table's panel lists fewer terms at a time, and its split is the bar alone."""


class DataPanel(Card):
    def __init__(self, session: Session, open_example: Callable[[str], None], show_table: Callable[[], None]) -> None:
        super().__init__(session)
        self._open_example = open_example
        self.source = Choice("Data", "Points of your own, generated points whose truth is known, or a bundled table.")
        self.source.picked.connect(self._choose)
        self.recipe = ControlList(session)
        self.new_sample = button("New sample", lambda: session.edit(new_sample), "Draw other points. Key: R")
        self.table = button("Show table", show_table, "See and edit the rows. The file itself is never changed.")
        self.revert = button("Revert", lambda: session.edit(revert), "Back to the data as it was.", "link")
        self.edited = holder(row(Label("Edited", "strong"), None, self.revert))
        self.columns, self.classes, self.split = ColumnSection(session), ClassSection(session), SplitSection(session)
        self.rows = RowsButton(session)
        self.skipped, self.keep = Remark("muted"), QCheckBox("Keep incomplete rows")
        self.keep.setToolTip(tip("A missing number gets the training mean, and missing text a level of its own."))
        self.keep.clicked.connect(lambda fill: session.edit(lambda scene: set_fill(scene, fill)))
        self.about, self.sets = Label(role="muted", wraps=True), SetChooser(session)
        folded = column(self.recipe, self.columns.names_row, self.sets, self.rows, spacing=7)
        self.more = Fold(
            session, "More about the data", "The sample, the set to draw into, and which rows count.", folded
        )
        top = heading("Data"), self.source, self.about, row(self.new_sample, self.table), self.edited
        # The note comes and goes with a tick, so it stands below the ticks, which would otherwise move.
        sections = self.columns, self.skipped, self.keep, self.classes
        self.fill(
            column(*top, *sections, self.more, spacing=6), folded=self.more.body, spare=(self.about,), foot=self.split
        )

    def refresh(self, context: Context) -> None:
        scene, data, focus = context.scene, context.scene.data, self._session.focus
        self._offer_sources(context)
        self.recipe.show_controls(recipe_controls(scene), context)
        is_generated = is_from_generator(data)
        for widget in (self.recipe, self.new_sample):
            set_shown(widget, is_generated)
        set_shown(self.table, not is_generated)
        set_shown(self.edited, data.original is not None and not is_own(data))
        is_drawing = focus.selection or focus.tool in ("add", "brush")
        sections = (
            (self.columns, not data.recipe),
            (self.classes, scene.task == "classification" and (data.recipe or is_drawing)),
            (self.split, is_supervised(scene.task)),
            (self.sets, is_supervised(scene.task) and self.more.is_open),
        )
        for section, applies in sections:
            if applies:
                section.show_scene(scene)
            set_shown(section, applies)
        is_tight = not data.recipe and self.window().height() < LOW_WINDOW
        self.columns.list.limit_rows(ROWS_WHEN_LOW if is_tight else ROWS_SHOWN)
        set_shown(self.split.details, not is_tight)
        self.rows.show_scene(scene)
        set_shown(self.columns.names_row, not data.recipe and self.columns.names.count() > 1)
        self.about.setText(_about(data))
        self.more.show_changes(_changes(scene, focus.row_set))
        skipped = _skipped_rows(context)
        self.skipped.setText(
            skipped if len(skipped) < LONGEST_NOTE else skipped[:LONGEST_NOTE].partition(" (")[0] + "…"
        )
        self.skipped.setToolTip(tip(skipped))
        self.keep.setChecked(scene.columns.fill)
        features = (context.request.table[name] for name in scene.columns.features)
        set_shown(self.keep, scene.columns.fill or (skipped and any(one.has_gaps for one in features)))

    def _offer_sources(self, context: Context) -> None:
        scene, data = context.scene, context.scene.data
        is_generated = is_from_generator(data)
        own = [
            ("own:", "Draw your own"),
            *([] if is_generated else [("open:", EMPTY_PLANE.title if data.recipe else data.title)]),
        ]
        if scene.drawn or not data.recipe:
            own.append(("drawn:", _back_title(scene)))
        generators = [(f"generator:{one.name}", one.title) for one in GENERATORS.values() if scene.task in one.tasks]
        tables = [(f"example:{one.name}", one.title) for one in examples().values()]
        current = f"generator:{data.recipe.generator}" if data.recipe and is_generated else "open:"
        self.source.offer([*own, ("", ""), *generators, ("", ""), *tables], current)
        if not data.recipe:
            self.source.setToolTip(tip(f"{data.title}: {len(data.table):,} rows. {data.credit}"))

    def _choose(self, choice: str) -> None:
        kind, _, name = choice.partition(":")
        if kind == "generator":
            self._session.edit(lambda scene: choose_generator(scene, name))
        elif kind == "own":
            self._session.edit(draw_your_own)
            self._session.set_focus(tool="add")
        elif kind == "drawn":
            self._session.edit(back_to_drawn)
        elif kind == "example":
            self._open_example(name)
        self._session.touch()


def _back_title(scene: Scene) -> str:
    if scene.drawn and is_own(scene.drawn):
        return "Back to my points"
    return (
        f"Back to {scene.drawn.title}, as edited" if scene.drawn and scene.data.recipe else "Back to the drawn points"
    )


def _about(data: Dataset) -> str:
    if data.recipe and not is_from_generator(data):
        return count_of(len(data.table), "point") if len(data.table) else "Click the plot to add points."
    if data.recipe:
        noise = "extra noise" if isinstance(GENERATORS[data.recipe.generator], Counts) else "noise"  # beyond Poisson's
        return f"{count_of(len(data.table), 'point')}, {noise} {number(data.recipe.noise)}"
    return f"{count_of(len(data.table), 'row')}, {count_of(len(data.table.columns), 'column')}"


def _changes(scene: Scene, row_set: int) -> list[str]:
    """The settings under “More” that are in effect and not shown elsewhere in the panel."""
    data, kept = scene.data, len(kept_table(scene.data))
    notes = {
        f"Rows: {kept:,} of {len(data.table):,}": kept < len(data.table),
        f"Drawing {SET_NAMES[row_set]} points": row_set != TRAIN and is_supervised(scene.task),
    }
    return [note for note, applies in notes.items() if applies]


def _skipped_rows(context: Context) -> str:
    try:
        notices = usable_rows(context.request.sample).notices
    except Refusal:
        return ""  # the plot says why
    return " ".join(notice.message for notice in reversed(notices) if notice.code in ("rows-skipped", "rows-filled"))
