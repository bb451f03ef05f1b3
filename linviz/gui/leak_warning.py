"""The banner that points out a feature which alone gives the answer."""

from linviz.analysis.evaluation.leaks import Leak
from linviz.gui.messages import Banners
from linviz.gui.session import Session
from linviz.scene.edits import set_columns
from linviz.scene.formulas.columns import without_column
from linviz.views.parts.held_out import leak_of
from linviz.views.view import Context


class LeakWarning:
    def __init__(self, session: Session, banners: Banners) -> None:
        self._session, self._banners = session, banners
        self._posted: Leak | None = None
        """A banner that the user has closed stays closed while its leak lasts."""

    def refresh(self, context: Context) -> None:
        if (leak := leak_of(context)) == self._posted:
            return
        self._posted = leak
        self._banners.withdraw("leak")
        if leak:
            self._banners.post("leak", leak.notice.message, [("Take it out", lambda: self._take_out(leak.feature))])

    def _take_out(self, name: str) -> None:
        self._session.edit(lambda scene: set_columns(scene, without_column(scene.columns, name, scene.data.table)))
