"""The files that the random walk opens and writes, and its answers to the dialogs that ask about them."""

from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from tests.gui.attendant import answer

TABLES = {
    "line.csv": "hours,score\n1,3\n2,5\n3,7\n4,9\n",
    "classes.csv": "u,v,kind\n" + "".join(f"{at % 7},{at * at % 11},{'abc'[at % 3]}\n" for at in range(24)),
    "holes.csv": "x;color;y\n1;red;1,5\n2;;2,5\n;blue;3\n4;blue;\n5;red;-4,5\n6;green;7\n7;red;1\n",
    "dates.csv": "day,sales,set\n" + "".join(f"2024-03-{d:02},{d * d % 13},{d % 4 > 0}\n" for d in range(1, 20)),
    "counts.csv": "patient,dose,age,visits\n"
    + "".join(f"p{at // 4},{at % 4},{20 + at * 7 % 31 if at % 9 else ''},{at * at % 7}\n" for at in range(40)),
    "wide.csv": "\n".join(",".join(str((row + 2) ** at % 17) for at in range(1, 13)) for row in range(6)),
    "constant.csv": "x,z,y\n2,0,5\n2,0,5\n2,0,5\n",
    "scales.csv": "tiny,huge,y\n" + "".join(f"{at}e-12,{at * at % 5}e15,{1e9 + at % 3}\n" for at in range(9)),
    "one.csv": "x,y\n1,2\n",
    "empty.csv": "",
    "broken.linviz": '{"steps": [',
}


class Files:
    def __init__(self, folder, random):
        self._folder, self._random = folder, random
        folder.mkdir()
        for name, text in TABLES.items():
            (folder / name).write_text(text, "utf-8")

    @property
    def readable(self):
        """What the walk has saved and exported is read again too."""
        return sorted(path for path in self._folder.iterdir() if path.suffix in (".csv", ".linviz"))

    def answer(self, dialog):
        random = self._random
        if isinstance(dialog, QMessageBox):
            random.choice(dialog.buttons()).click()
        elif random.random() < 0.1:
            dialog.reject()
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(random.choice(["1, 3, 9", "0.5 2", "", "<b>a name", "-1"]))
            dialog.accept()
        elif not isinstance(dialog, QFileDialog):
            for choice in (dialog.views, dialog.format, dialog.theme):
                choice.setCurrentIndex(random.randrange(choice.count()))
            for side in (dialog.across, dialog.down):
                side.setValue(random.randint(100, 900))
            dialog.accept()
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            answer(dialog, self._folder / f"written-{random.randrange(3)}.{dialog.defaultSuffix()}")
        else:
            answer(dialog, random.choice(self.readable))
