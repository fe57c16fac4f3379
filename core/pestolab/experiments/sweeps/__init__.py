"""Many runs at once.

A `plan` lists the settings. The `schedule` deals them out in batches to `workers`, which `measure`
them, and the `engine` appends the records to a `journal`. A `store` does that in the background.
`summaries` and `export` work on the table of runs.
"""

from pestolab.experiments.sweeps.engine import run_plan, sweep
from pestolab.experiments.sweeps.plan import Plan, make_plan

__all__ = ["Plan", "make_plan", "run_plan", "sweep"]
