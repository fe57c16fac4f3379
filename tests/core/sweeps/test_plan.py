from itertools import pairwise

import numpy as np
import pytest

from pestolab import InputError
from pestolab.experiments.setting import PARAMETERS, setting
from pestolab.experiments.sweeps import make_plan
from pestolab.experiments.sweeps.presets import PRESETS, plan_around
from pestolab.experiments.sweeps.schedule import Schedule, basis_key, estimate_seconds
from pestolab.experiments.sweeps.summaries import METRICS


@pytest.mark.parametrize(
    ("key", "given", "values"),
    [
        ("shape", "5:20:4", (5, 10, 15, 20)),
        ("shape", " auto, 10,5 ,10,", (5, 10, "auto")),
        ("shape", np.array([2.0, 1.0]), (1, 2)),
        ("noise", "0:0.4:5", (0, 0.1, 0.2, 0.3, 0.4)),
        ("regularization", ["1e-8:1e-4:3:log", 0], (0, 1e-8, 1e-6, 1e-4)),
        ("n", "100:1000:3:log", (100, 316, 1000)),
        ("n", range(50, 53), (50, 51, 52)),
        ("kernel", "imq,gaussian", ("imq", "gaussian")),
    ],
)
def test_values(key, given, values):
    assert make_plan(**{key: given}).values[key] == values


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"kernel": "imq,cubic"}, "Kernel must be one of .*cubic"),
        ({"colour": "red"}, "a parameter must be one of"),
        ({"shape": "5:20"}, "FIRST:LAST:COUNT"),
        ({"shape": "5:20:0.5"}, "COUNT.*whole number"),
        ({"shape": "5:auto:3"}, "two numbers"),
        ({"shape": "5:900:3"}, "from 0.1 to 200"),
        ({"shape": [[1, 2]]}, "Shape r must be"),
        ({"regularization": "0:1:5:log"}, "above zero"),
        ({"noise": []}, "at least one"),
        ({"noise": float("nan")}, "Noise σ must be"),
        ({"repeats": 0}, "Draws must be"),
        ({"seed": "0,5", "repeats": 10}, "repeat runs"),
        ({"seed": 2**31, "repeats": 2}, "Seed must be"),
        ({"seed": range(10**9)}, "limit of 1,000 values"),
        ({"shape": "1:9:1000", "noise": "0:1:1000"}, "1,000,000 runs; the limit is 100,000"),
        ({"shape": "1:9:200", "noise": "0:1:100"}, "20,000 settings; the limit is 10,000"),
    ],
)
def test_bad_plans_name_the_cause(given, cause):
    with pytest.raises(InputError, match=cause):
        make_plan(**given)


def test_auto_is_tuned_while_other_methods_keep_their_defaults():
    paper, auto = make_plan(method="paper,auto").settings
    assert (paper.kernel, paper.shape, paper.regularization) == ("imq", 10, 1e-6)
    assert (auto.kernel, auto.shape, auto.regularization) == ("auto",) * 3


def test_sizes_that_make_the_same_grid_run_once():
    assert make_plan(layout="grid,halton", n="169,170", repeats=2).count == 6


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_presets_survive_their_text_and_can_be_drawn(preset):
    assert make_plan(**preset.plan.texts) == preset.plan
    assert set(preset.by) == set(preset.plan.varied)
    assert preset.metric in METRICS


@pytest.mark.parametrize("key", PARAMETERS)
@pytest.mark.parametrize("method", ["paper", "auto"])
def test_a_sweep_around_a_view_includes_that_view(key, method):
    current = setting(function="product", n=123, noise=0.07, seed=4, method=method)
    plan = plan_around(current, key)
    assert current in plan.settings
    assert plan.varied == (() if key in ("seed", "dimension", "edits") else (key,))


def test_the_estimate_follows_the_work():
    small, large = make_plan(n=100, repeats=30), make_plan(n=2000, repeats=30)
    assert 0 < estimate_seconds(small, 2) < estimate_seconds(small, 1) < estimate_seconds(large, 1)


def dealt(plan, workers, seed, done=()):
    """The batches that each worker gets when they ask in a random order."""
    rng, schedule = np.random.default_rng(seed), Schedule(plan, done)
    batches = {worker: [] for worker in range(workers)}
    active = list(batches)
    while active:
        worker = rng.choice(active)
        if batch := schedule.take(worker):
            batches[worker].append(batch)
        else:
            active.remove(worker)
    return batches


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_each_run_is_dealt_once_in_the_same_batches(workers):
    plan = make_plan(n="100,441", noise="0.1,0.2", selection="p,f", repeats=70)
    batches = [batch for held in dealt(plan, workers, workers).values() for batch in held]
    runs = sorted((batch.cell, draw) for batch in batches for draw in batch.draws)
    assert runs == [(cell, draw) for cell in range(8) for draw in range(70)]
    assert set(batches) == set(dealt(plan, 1, 0)[0])


def test_a_worker_finishes_with_one_basis_before_the_next():
    plan = make_plan(function="franke,product", shape="5,10,20", noise="0.1,0.2", repeats=40)
    keys = [basis_key(batch.setting) for batch in dealt(plan, 1, 0)[0]]
    assert sum(a != b for a, b in pairwise(keys)) == 2


def test_one_large_group_is_shared_between_workers():
    assert all(dealt(make_plan(repeats=3000), 2, 0).values())
