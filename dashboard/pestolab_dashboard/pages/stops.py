"""How every page names the stop and the end of a path."""

from pestolab.solvers.stopping import STOPPING_RULES


def stop_sentence(stopping: str, centers: int, nodes: int) -> str:
    rule = STOPPING_RULES[stopping].label
    if not rule.isupper():
        rule = f"The {rule if rule.split()[0].isupper() else rule.lower()} rule"
    return f"{rule} stopped at {centers:,} of {nodes:,} nodes"


def jump_labels(stopping: str, steps: int, nodes: int) -> dict[str, str]:
    """The texts of the step bar's buttons "stop" and "last"."""
    last = "All nodes" if steps == nodes else "End of path"
    return {"stop": f"{STOPPING_RULES[stopping].label} stop", "last": last}
