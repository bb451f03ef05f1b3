"""Rows that belong together are never on both sides of a split or a fold."""

import json
from functools import partial

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.evaluation.validation import Folds, held_out_sets
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.resampling import learning_curve, other_samples
from linviz.cli import main
from linviz.files.opening import named_dataset
from linviz.files.scenes import decode, encode
from linviz.jobs.requests import FitRequest
from linviz.scene import points, sources
from linviz.scene.dependence import default_dealing, unit_keys
from linviz.scene.exclusion import kept_table
from linviz.scene.scene import Dealing, Split
from linviz.scene.splits import ordered_folds
from linviz.scene.tables.table import TEST, TRAIN
from linviz.scene.terms import with_formula
from tests.scenes import lesson_of, scene_with, table_of


def random_scene(kind, chance, model=None):
    """Its `y` is noise that a subject's rows, or a row's copies, share."""
    unit = np.repeat(np.arange(30), chance.integers(3, 6, 30))
    unit = unit[:: chance.choice([-1, 1])] if kind == "year" else chance.permutation(unit)
    x, y = chance.normal(size=(2, 30))[:, unit]
    cells = {"x": x, "y": y} if kind == "copies" else {kind: unit + 1950, "x": x + 1e-6 * chance.random(len(x)), "y": y}
    return sources.scene_of(named_dataset(table_of(cells), ""), model=model, features=("x",))


def random_edit(scene, chance):
    table = scene.data.table
    some, other = chance.choice(table.ids.values, 2).astype(int).tolist(), chance.integers(len(table))
    cells = {one.name: one.values[[other]] for one in table.columns}
    shares = chance.choice([0, 0.1, 0.25, 0.4], 2).tolist()
    edits = (
        lambda: sources.set_split(scene, Split(*shares, seed=int(other))),
        lambda: sources.set_where(scene, f"x > {chance.uniform(-2, -0.5):.2f}"),
        lambda: points.edit_table(scene, table.with_cells(table.rows_with(some), cells)),
        lambda: points.add_points(scene, cells, TRAIN),
        lambda: points.move_points(scene, some, {table.columns[0].name: chance.integers(-20, 20)}),
        lambda: points.remove_points(scene, some),
        lambda: points.revert(scene),
    )
    return edits[chance.integers(len(edits))]()


@pytest.mark.parametrize("kind", ["patient", "year", "copies"])
@pytest.mark.parametrize("seed", range(8))
def test_no_edit_parts_rows_that_belong_together(kind, seed):
    chance = np.random.default_rng(seed)
    scene = sources.set_split(random_scene(kind, chance), Split(0.2, 0.2))
    for _ in range(15):
        scene = random_edit(scene, chance)
        table, sample = kept_table(scene.data), FitRequest.of(scene).sample
        keys = table["x"].values + 1j * table["y"].values if kind == "copies" else table[kind].values
        sets, train = table.sets.values, usable_rows(sample).of_set(TRAIN)
        assert len(set(zip(keys, sets, strict=True))) == len(set(keys))
        if kind == "year":
            assert (np.diff(sets[np.argsort(keys)]) >= 0).all()
        for count in (0, 4):
            parts = held_out_sets(sample, Folds(count, seed))[0]
            assert sorted(np.concatenate(parts)) == list(train)
            assert sum(len(set(keys[part])) for part in parts) == len(set(keys[train]))
            assert len(parts) == min(count or len(train), len(set(keys[train])))


def test_stretches_are_in_order_and_the_first_are_longer():
    assert [sorted(part) for part in ordered_folds(-np.arange(8.0), 3)] == [[5, 6, 7], [2, 3, 4], [0, 1]]
    assert [len(part) for part in ordered_folds(np.array([0.0] * 20 + [1, 2, 3]), 3)] == [20, 1, 2]


def test_the_bootstrap_and_the_learning_curve_take_whole_groups():
    scene = random_scene("patient", np.random.default_rng(0), "knn-regression")
    request = FitRequest.of(replace(scene, settings=scene.settings.updated({"k": 1})))
    y = list(scene.data.table["y"].values)
    for _, drawn in other_samples(request.sample, None, True, 3):
        assert len(set(drawn)) < 30
        assert all(list(drawn).count(value) % y.count(value) == 0 for value in drawn)
    assert learning_curve(request, None).held_out[-1] > 0.5
    assert learning_curve(replace(request, dealing=Dealing()), None).held_out[-1] == 0


TREES, VISITS = np.repeat(np.arange(12), 4), np.tile(np.arange(4), 12)


@pytest.mark.parametrize(
    ("cells", "groups", "order"),
    [
        ({"tree": TREES, "week": VISITS}, "tree", None),
        ({"SubjectID": np.tile(np.arange(12), 4)}, "SubjectID", None),
        ({"tree": TREES, "branch": VISITS}, None, None),
        ({"tree": np.tile(np.arange(12), 4), "week": np.sort(VISITS)}, None, None),
        ({"id": np.arange(48) // 2}, None, None),
        ({"FemaleID": TREES / 7}, None, None),
        ({"age": TREES, "time": np.arange(48) % 45}, None, None),
        ({"year": 2020 - np.arange(80) // 4, "quarter": np.arange(80) % 4}, None, "year"),
        ({"year": 2000 + np.arange(19)}, None, None),
        ({"year": 1950 + np.arange(48) * 5 % 48}, None, None),
        ({"time": np.arange(48)}, None, None),
    ],
)
def test_the_default_is_what_the_table_shows(cells, groups, order):
    assert default_dealing(table_of(cells)) == Dealing(groups, order, copies=True)


def test_rows_that_agree_by_chance_stay_apart():
    assert unit_keys(table_of({"a": TREES, "b": TREES % 3}), Dealing(copies=True)) is None


def test_commands_deal_as_asked_and_say_so(tmp_path, capsys):
    path = tmp_path / "trees.csv"
    rows = np.column_stack([VISITS, np.sin(np.arange(48)), TREES])
    np.savetxt(path, rows, "%g", ",", header="week,height,tree", comments="")

    def dealt(*words):
        assert main([words[0], str(path), *words[1:], "--json"]) == 0
        answer = json.loads(capsys.readouterr().out)
        return answer["dealing"]["groups"], answer["dealing"]["order"], answer.get("terms")

    assert dealt("fit") == dealt("fit", "--formula", "height ~ .") == ("tree", None, ["week"])
    assert dealt("fit", "--formula", "height ~ tree") == dealt("fit", "--features", "tree", "--target", "height")
    assert dealt("tune", "--target", "tree") == dealt("tune", "--shuffle") == (None, None, None)
    assert dealt("compare", "--order", "WEEK") == (None, "week", None)
    assert dealt("compare", "--with", "--degree 1", "--with", "--formula 'height ~ tree'") == (None, None, None)
    assert main(["fit", str(path), "--groups", "tree", "--shuffle"]) == 2


def test_a_saved_scene_keeps_its_dealing():
    scene = sources.set_split(random_scene("year", np.random.default_rng(0)), Split(test=0.2))
    opened = decode(encode(lesson_of(scene)), "scene").steps[0].scene
    assert opened.data.dealing.order == "year"
    assert opened.data.table["year"].values[opened.data.table.sets.values == TEST].min() > 1970


@pytest.mark.parametrize("choice", [["--target", "kind"], ["--formula", "I(size > 89) ~ x"]])
@pytest.mark.parametrize("seed", range(4))
def test_each_set_has_its_share_of_a_rare_class(choice, seed, tmp_path, capsys):
    rows = [f"{'rare' if size > 89 else 'usual'},{size},{np.sin(size)}" for size in range(100)]
    (path := tmp_path / "rare.csv").write_text("\n".join(["kind,size,x", *rows]))
    main(["fit", str(path), *choice, "--test", "0.2", "--validation", "0.3", "--seed", str(seed), "--json"])
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    counts = {name: sorted(np.sum(one["confusion"], axis=1)) for name, one in metrics.items()}
    assert counts == {"train": [5, 45], "validation": [3, 27], "test": [2, 18]}


def test_the_sets_stay_stratified_when_a_rule_deals_them_again():
    scene = scene_with({"x": np.arange(100.0), "kind": ["rare", *["usual"] * 9] * 10})
    for seed in range(5):
        table = sources.set_where(sources.set_split(scene, Split(test=0.2, seed=seed)), "x < 50").data.table
        assert sorted(np.bincount(table["kind"].values[table.sets.values == TEST].astype(int))) == [1, 9]


@pytest.mark.parametrize("first", ["x", "side"])
def test_the_sets_are_the_same_whether_the_target_is_chosen_before_or_after_the_split(first):
    cells = {"x": np.sin(np.arange(100.0)), "side": ["l", "r"] * 50, "kind": ["rare"] * 10 + ["usual"] * 90}
    scene, split = sources.choose_target(scene_with(cells), first), Split(test=0.3, seed=1)
    dealt = sources.set_split(scene, split)
    for choose in (partial(sources.choose_target, target="kind"), partial(with_formula, text="kind ~ x")):
        assert choose(dealt).data.table == sources.set_split(choose(scene), split).data.table != dealt.data.table
        by_hand = points.move_to_set(dealt, range(10), TEST)
        assert choose(by_hand).data.table == by_hand.data.table


@pytest.mark.parametrize(("heading", "units"), [("rownames", 20), ("index", 20), ("X", 20), ("id", 0)])
def test_row_names_that_were_read_back_do_not_tell_copies_apart(heading, units):
    a, b = np.tile(np.random.default_rng(0).normal(size=(2, 20)), 2)
    keys = unit_keys(table_of({heading: np.arange(40.0), "a": a, "b": b}), Dealing(copies=True))
    assert (0 if keys is None else len(set(keys))) == units


@pytest.mark.parametrize("heading", ["USUBJID", "pid", "Cow", "player", "CustomerKey", "idcode"])
def test_other_headings_of_subjects(heading):
    assert default_dealing(table_of({heading: np.arange(48.0) % 12, "y": np.arange(48) / 7})).groups == heading
