"""What a fit was made from, in a line for handouts and exported tables."""

from collections.abc import Sequence

from msgspec.structs import replace

from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.comparison import shared_rows
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import count_of
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import target_text
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN
from linviz.scene.terms import formula_text


def provenance(*scenes: Scene) -> dict[str, str]:
    """Several scenes are compared models, which are fitted to the rows that they share."""
    samples = tuple(FitRequest.of(scene).sample for scene in scenes)
    sample = replace(samples[0], table=shared_rows(samples)[0]) if scenes[1:] else samples[0]
    return {
        "Data": scenes[0].data.title,
        "Target": target_text(scenes[0].columns) or "none",
        "Formula": "; ".join(dict.fromkeys(map(formula_text, scenes))),
        "n": count_of(int((usable_rows(sample).sets == TRAIN).sum()), "training row"),
    }


def provenance_line(*scenes: Scene) -> str:
    return " ".join(f"{name}: {text}." for name, text in provenance(*scenes).items())


def with_provenance(listing: Listing, scenes: Sequence[Scene]) -> Listing:
    return listing._replace(notes=[*listing.notes, provenance_line(*scenes)])
