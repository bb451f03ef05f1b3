"""The coefficient table: standard errors, tests and intervals."""

import re
import textwrap
from collections.abc import Iterator

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.statistics.coefficient_table import coefficient_table, readable_rows
from linviz.analysis.statistics.inference import uncertainty
from linviz.analysis.text.listing import Listing
from linviz.analysis.weights.two_classes import shown_vectors
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised
from linviz.views.data.other_fits import OTHER_SAMPLES
from linviz.views.marks import Block, Mark, Sheet
from linviz.views.parts.captions import shortened
from linviz.views.view import Context, Frame, Layer, View, model_of, option

LONGEST_NAME = 28
ROOM_FOR_INTERVALS = 75
"""The pixels per column below which the intervals are omitted; they follow from the standard errors."""


def _suits(scene: Scene) -> bool:
    model = model_of(scene)
    is_bootstrapped = model.linear and is_supervised(scene.task) and option(scene, OTHER_SAMPLES)
    return bool(model.has_inference(scene.settings) or is_bootstrapped)


def coefficient_listing(context: Context) -> Listing:
    return coefficient_table(context.request.at_any_threshold, option(context.scene, OTHER_SAMPLES))


def _frame(context: Context) -> Frame:
    if context.model.has_inference(context.request.settings):
        uncertainty(context.request)  # a refusal from here takes the whole plot
    result = fit(context.request)
    classes = shown_vectors(result.vector_names, result.classes)
    return Frame(f"Coefficients{f' for {classes[0]}' if len(classes) == 1 else ''} in the data's units")


def _sheet(context: Context) -> Iterator[Mark]:
    listing, width = coefficient_listing(context), context.viewport.width
    with_intervals = width >= ROOM_FOR_INTERVALS * (len(listing.header) - 1)
    rows = readable_rows(context.request.at_any_threshold, option(context.scene, OTHER_SAMPLES), with_intervals)
    if any(len(row[0]) > LONGEST_NAME for row in rows):
        rows = [(shortened(row[0], LONGEST_NAME), *row[1:]) for row in rows]
    letters = int(np.clip(width / 6.5, 45, 60))
    unbroken = (re.sub(" ([=<]) ", "\0\\1\0", note) for note in listing.notes)  # a statistic stays with its value
    notes = [(line.replace("\0", " "),) for note in unbroken for line in textwrap.wrap(note, letters)]
    yield Sheet([Block("", rows, has_names=True), Block("", notes, color="muted")], scrolls=True)


VIEW = View(
    "inference",
    "Coefficient table",
    "A standard error says how much an estimate would vary between samples; p, how easily 0 could have given it. "
    "A VIF above 5 or 10 marks a term that the others nearly repeat.",
    _suits,
    _frame,
    (Layer(_sheet),),
    lambda scene: [OTHER_SAMPLES],
    listing=coefficient_listing,
)
