"""The views. Each is a module with FORMULAS in LaTeX, WORDS, `view(state)` and `script(state)`."""

from pestolab_dashboard.pages.kernels import bochner, fourier, information, mercer, pesto, space

#: By value of `options.VIEW`.
TOPICS = {
    "fourier": fourier,
    "space": space,
    "mercer": mercer,
    "bochner": bochner,
    "information": information,
    "pesto": pesto,
}
