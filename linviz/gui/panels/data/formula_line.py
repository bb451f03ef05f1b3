"""The formula as text to edit. It mirrors the list of terms; while it has a mistake, the last good fit stays."""

import math
import re
from dataclasses import replace

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QColor, QFocusEvent, QFontMetricsF, QKeyEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QCompleter, QPlainTextEdit, QTextEdit

from linviz.base.notices import Refusal
from linviz.gui.session import Session
from linviz.gui.widgets import Remark, tip
from linviz.scene.formulas.columns import target_text
from linviz.scene.formulas.syntax import Mistake, Span, quoted_name
from linviz.scene.scene import Scene
from linviz.scene.terms import formula_text, simplified, with_formula

PAUSE_MS = 450
MOST_LINES = 5
MARGIN = 1
HELP = (
    "As in R or statsmodels: a + b, a:b, a*b, . for all others, - a, - 1, log(a), I(a / b), poly(a, 3), bs(a, df=6), "
    "ns(a, df=4), factor(a), `odd name`."
)
WORD = re.compile(r"(?:`[^`]*|[\w.]+)$")
ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FormulaLine(QPlainTextEdit):
    """One line of text, which wraps because the panel is narrow."""

    def __init__(self, session: Session) -> None:
        super().__init__(tabChangesFocus=True)
        self._session, self.explanation = session, Remark("mistake")
        self._mirrored = ""
        """The scene's formula when the text last agreed with it. The text may spell it otherwise, as a*b."""
        self.setAccessibleName("Formula")
        self.setToolTip(tip(HELP))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().setDocumentMargin(MARGIN)
        self._names = QStringListModel(self)
        self.completer = QCompleter(self._names, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self)
        self.completer.activated.connect(self._complete)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(lambda: self._apply(is_final=False))
        self.textChanged.connect(self._changed)

    def show_scene(self, scene: Scene) -> None:
        if (text := formula_text(scene)) != self._mirrored:
            self._mirrored = text
            self._show_text(text)

    def _show_text(self, text: str) -> None:
        self.setPlainText(text)
        self.document().setModified(False)
        self._pause.stop()
        self._explain("")

    def _changed(self) -> None:
        self.setExtraSelections([])
        self._pause.start()
        self._fit_height()

    def _fit_height(self) -> None:
        self.document().documentLayout().blockBoundingRect(self.document().firstBlock())  # lays the lines out
        lines = min(max(self.document().lineCount(), 1), MOST_LINES)
        frame = self.contentsMargins().top() + self.contentsMargins().bottom() + 4 * MARGIN
        self.setFixedHeight(lines * math.ceil(QFontMetricsF(self.font()).lineSpacing() + 0.5) + frame)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _apply(self, *, is_final: bool) -> bool:
        """Apply the formula; False if invalid. A new target clears the pins, so it waits for `is_final`."""
        self._pause.stop()
        session, text = self._session, self.toPlainText()
        if not self.document().isModified():
            self._explain("")
            return True
        try:
            scene = simplified(with_formula(session.scene, text))
        except Refusal as refusal:
            if is_final or not self._is_completing():
                self._explain(str(refusal), refusal.span if isinstance(refusal, Mistake) else (0, len(text)))
            return False
        if is_final or target_text(scene.columns) == target_text(session.scene.columns):
            self._mirrored = formula_text(scene)
            self.document().setModified(False)
            session.revise(replace(session.work, scene=scene), topic=self)
        self._explain("")
        return True

    def _explain(self, message: str, span: Span | None = None) -> None:
        self.explanation.setText(message)
        if span is None:
            self.setExtraSelections([])
            return
        cursor, look, color = self.textCursor(), QTextCharFormat(), QColor(self._session.theme.color("accent"))
        for place, mode in zip(span, (cursor.MoveMode.MoveAnchor, cursor.MoveMode.KeepAnchor), strict=True):
            cursor.setPosition(_qt_length(self.toPlainText()[:place]), mode)
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(color)
        look.setForeground(color)
        underlined = QTextEdit.ExtraSelection()
        underlined.cursor, underlined.format = cursor, look
        self.setExtraSelections([underlined])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._is_completing() and event.key() in (*ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Escape):
            event.ignore()  # the completer's
        elif event.key() in ENTER:
            if self._apply(is_final=True):
                self.clearFocus()
        elif event.key() == Qt.Key.Key_Escape:
            self._show_text(self._mirrored)
            self.clearFocus()
        else:
            super().keyPressEvent(event)
            if event.text() or self._is_completing():
                self._offer_names()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._apply(is_final=True)

    def _is_completing(self) -> bool:
        popup = self.completer.popup()
        return popup is not None and popup.isVisible()

    def _word_at_cursor(self) -> str:
        cursor = self.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.Start, QTextCursor.MoveMode.KeepAnchor)
        found = WORD.search(re.sub("`[^`]*`", " ", cursor.selectedText()))
        return found[0] if found else ""

    def _offer_names(self) -> None:
        word, table, popup = self._word_at_cursor(), self._session.scene.data.table, self.completer.popup()
        begun = word.removeprefix("`").casefold()
        names = [name for name in table.by_name if name.casefold().startswith(begun)] if word else []
        assert popup is not None
        if not names or word in table.by_name or word == "." or word[0].isdigit():
            popup.hide()
            return
        self._names.setStringList([quoted_name(name) for name in names])
        below = self.cursorRect().translated(0, self.viewport().y() + 2 * MARGIN)
        below.setLeft(0)
        below.setWidth(self.viewport().width())
        self.completer.complete(below)
        popup.setCurrentIndex(self.completer.completionModel().index(0, 0))

    def _complete(self, name: str) -> None:
        cursor = self.textCursor()
        cursor.setPosition(cursor.position() - _qt_length(self._word_at_cursor()), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(name)


def _qt_length(text: str) -> int:
    """The length in UTF-16 code units, which is how Qt counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
