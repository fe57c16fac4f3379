"""The built-in talk."""

from pestolab_dashboard.talks.scenes import Scene

TOUR = (
    Scene(
        "/?kernel=gaussian&first=data&third=truth&focus=first-third",
        "All we have is 441 noisy measurements: the fit never sees the truth on the right.",
    ),
    Scene(
        "/?kernel=gaussian&step=last&nodes=off&focus=first-fit",
        "A fit through every node reproduces the noise along with the signal.",
    ),
    Scene(
        "/?kernel=gaussian&step=1&third=power&speed=4&focus=fit-third",
        "So we add nodes one by one, each where the power function says that we know least.",
        play=True,
    ),
    Scene(
        "/?kernel=gaussian&step=1&curves=error&speed=60&nodes=off",
        "The true error falls as the fit learns the surface, then rises as it learns the noise.",
        play=True,
    ),
    Scene(
        "/?kernel=gaussian&third=all",
        "SURE finds that turn from the data alone, without the truth.",
    ),
    Scene(
        "/?kernel=gaussian&curves=draws",
        "That is no luck: over 30 draws of the noise, SURE's mean follows the true error.",
    ),
    Scene(
        "/?kernel=gaussian&compare=on",
        "Fitting all the data on the greedy centres does better still, and tuning better again.",
    ),
    Scene(
        "/?function=terrain&layout=hole&n=1024&noise=0.03&method=auto&nodes=off&third=std",
        "On real terrain the fit tunes itself, and says where a gap leaves it unsure.",
    ),
    Scene(
        "/kernels?view=mercer&kernel=gaussian&overlay=matern12,matern52&circle=off",
        "Why do so few centres suffice? A smooth kernel keeps its variance in a few directions.",
    ),
    Scene(
        "/kernels?view=pesto&kernel=gaussian",
        "Fewer still carry more of the truth than of the noise. SURE stops once those are caught.",
    ),
)
