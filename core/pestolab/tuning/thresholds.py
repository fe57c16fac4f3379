"""Every number that the tuner's decisions rest on, each with its reason.

Costs are deviances, −2 log likelihood, in which a gap of 2 is about one parameter's worth. Shapes
are relative to each axis's range, and the values have unit variance.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Trial:
    """A kernel that the search tries."""

    #: The shape that suits the same data, relative to the other kernels'.
    shape: float
    #: Deviance that it must make up: too smooth a kernel errs worse than too rough a one.
    handicap: float
    neighbors: tuple[str, ...]


KERNEL_TRIALS = {
    "matern12": Trial(0.3, 1.0, ("matern32",)),
    "matern32": Trial(0.75, 0.0, ("matern12", "matern52")),
    "matern52": Trial(1.0, 0.0, ("matern32", "imq", "gaussian")),
    "imq": Trial(0.95, 1.0, ("matern52", "gaussian")),
    "gaussian": Trial(1.15, 2.0, ("imq", "matern52")),
}


def shape_ratio(old: str, new: str) -> float:
    """The factor on a shape that suited the kernel `old`, for it to suit `new`."""
    return KERNEL_TRIALS[new].shape / KERNEL_TRIALS[old].shape


def chance_deviance(n: int) -> float:
    """How much of the deviance a tuned kernel may explain in n values of pure noise."""
    return min(2 * math.log(n), n / 3, 15.0)


# Where a search starts
FEWEST_POINTS = 3  # a mean, a spread and one value to test them on
START_KERNEL = "matern52"  # the middle of the range of smoothness
START_SHAPE = 4.0  # a few bumps across the data
START_RIDGE = 0.03  # noise of about a sixth of the signal
FAINT_RIDGE = 30.0  # structure that only a large sample can see

# How far it may go
SMALLEST_RIDGE = 1e-13  # a smaller λ drowns in the rounding of the kernel matrix
LARGEST_RIDGE = 1e6  # no structure can be seen beneath so much noise
FLAT_RIDGE = 1e12  # the λ of a fit that is its trend alone
SMALLEST_SHAPE = 1e-3  # a wider kernel is a polynomial, to rounding
LARGEST_SHAPE_A_POINT = 10.0  # a kernel far narrower than any gap is one more kind of noise
NEGLIGIBLE_NOISE = 1e-12  # a stated sd below this is rounding error

# Weak priors on the log shapes, which settle what a few points leave open
TYPICAL_SHAPE, SHAPE_SPREAD = 3.0, 2.0  # two sd reach from nearly flat to 160 bumps across
AXIS_SPREAD = 1.0  # axes mostly lie within a factor e of each other

# Fisher scoring
MOST_ITERATIONS = 30  # it takes under ten unless the likelihood is flat
PRECISION = 0.3  # a smaller gain does not show in the predictions
FORECAST_SLACK = 3.0  # a step's promise is trusted to within this factor
LONGEST_SHAPE_STEP, LONGEST_RIDGE_STEP = 1.0, 4.0  # in logs: how far the quadratic model holds
STEP_LENGTHS = (1.0, 0.4, 0.1)  # tried in turn until the cost falls
GOOD_SURPRISE, STRETCHED_STEP = 1.3, 2.5  # a gain beyond the promise means that the slope goes on
AS_PROMISED = 1.5  # a small gain within this factor of its promise marks the optimum
DIFFERENCE, COARSE_DIFFERENCE = 1e-3, 0.03  # steps for slopes; the larger outgrows rounding noise
NOISY_RIDGE = 1e-8  # below this λ, rounding disturbs the cost
VALLEY_SHARES = (0.3, 0.65, 1.0)  # starts along the ridge between a Matérn's height and width

# Choices between models
CLEAR_GAIN = 2.0  # what a richer model must gain, plus 1 for each further shape
TRENDING_SHARE = 0.5  # a linear trend is tried only if it holds most of the variance
NEIGHBOR_SHAPE, NARROW_STARTS = 0.6, (1, 3.5)  # neighbours still correlate at 0.6 ÷ their gap
CLEARLY_NARROWER = 2.5  # a nearer start would fall back to the same optimum
ROUGH_START_SHAPE = 0.4  # rough surfaces take a wide Matérn 1/2
NO_HIDING_PLACE = 1e-6  # too small a noise variance to hide structure
NEARLY_EXACT_RIDGE, EXACT_SLACK = 1e-3, 0.5  # below this λ, no noise wins unless it costs more
RIDGE_AGREES = 2.0  # a given λ within this factor of the noise also measures the uncertainty

# Blocks of a large sample
EXACT_POINTS = 700  # up to here one exact factorisation is as quick as blocks
FINE_POINTS = 6000  # enough to fix the finest scale to a few per cent
PLANE_BLOCK, SPACE_BLOCK = 320, 520  # more dimensions put more of a block at its edge
QUICK_BLOCK, QUICK_BLOCKS = 250, 4  # enough for a starting point
POINTS_A_PRECISION = 700  # a real sample's likelihood is no sharper than that of so many points
THINNING = 8  # each coarser level keeps one point in this many

# All of a large sample, projected on centres
MOST_COMPRESSED, POINTS_A_CENTER = 800, 4  # more centres than either allows are slower than blocks
FIRST_ROWS = 30_000  # enough of a huge sample to find its kernel
RICHER_BASIS = 0.15  # in log shape: room for the search to narrow the kernel
COMPRESSIBLE_RIDGE = 1e-9  # with less noise, no small basis holds the data
BASIS_ROUNDS, BASIS_GROWTH = 3, 1.5  # a new basis pays only if it is this much larger
TIED_SLACK = 3.0  # one shape for all axes is given up once it lags by this much
MISSED_DETAIL, DETAIL_PRECISION = 100.0, 10.0  # blocks that gain so much see what centres miss

# Copies of rows: how near they lie, as shares of the typical spacing and of the values' sd
SAME = (2e-3, 1e-6)  # written out again with other rounding
NEARLY_SAME = (3e-2, 3e-3)  # processed again, or else precise replicates
COPY_NOISE_RATIO = 100.0  # true replicates would differ by about the noise variance
COPY_SLAB = 10_000  # rows enough to settle whether a large file has copies
MIXED_SITES = 0.1  # values that differ at this share of the repeated places are replicates

# Wild values, in robust sd of the gap between a value and the median of its neighbours
FEWEST_TO_JUDGE = 20  # fewer points say too little about what is normal
NEIGHBORS = 8  # their median stands up to three wild ones
SUSPECT_GAP = 3.0  # a larger gap is put to the model
WILD_MARGIN = 1.5  # beyond √(2 log n) sd, the largest that noise gives among n values
COMMON_WILD = 0.005  # above this share, two of them side by side are chance
SUPPORT_GAP = 3.0  # a neighbour that is off the same way by this much supports a value
SHOULDERS = 3  # one supporter is enough if it is among so many nearest
MODERATE_GAPS = (2.0, 6.0)  # slips mostly lie beyond these, so here the values show their own skew
TOO_MANY_SLIPS = 0.08  # a larger share of the rows, all off one way, counts as skew at any size
SKEW_SCORE = 2.3  # sd by which one side must outnumber the other there; chance is 1 in 50
TAIL_BREAK = 3.0  # a long tail seldom jumps by this factor
SPIKY_FIELD = 5.0  # raises the bar where many large misses turn out to be real
WILD_ROUNDS = 2  # the verdicts seldom change after the first
FAR_OFF = 3.0  # times its neighbours' own spacing: nothing is near enough to judge the point
JUDGING_SITES = 30  # they predict a value to within a few per cent of what all points would
STEADY_SHARE = 0.1  # rows that hold less of the squared misses are not worth tuning again

# Inputs that do not matter
SCREEN_SCORE = 3.5  # sd by which values that are adjacent along an input agree; chance is 2e-4
SCREEN_ROWS = 2000  # enough to see any input that holds 8% of the variance
ACTIVE_SHAPES = (1.0, 5.0)  # an input is tried as slowly and as quickly varying
IDLE_SHAPE = 1e-9  # as good as none

# A turned metric
TURN_GAIN = 4.0  # beyond a shape for each axis; chance gains this much in 1 case of 20
STREAK_COST = 200.0  # for a turned shape e times past about 3√n; skewed noise gains less

# Doubt about the noise, as shares of the variance with which the other points predict a value
DOUBTFUL_NOISE = 0.15  # an estimate below this may have mistaken noise for fine structure
NOISE_SHARES = (0.5, 0.25, 0.12, 0.05)  # tried in turn; interpolating pure noise gives about a half
BETWEEN_SHARES = 1.5  # the bound lies between the share that passes and the one before
HOPELESS = 150.0  # no other kernel makes up for so much
STILL_LIKELY = 6.0  # the largest noise that costs less than this cannot be ruled out
RIPPLE_SCORE = 6.0  # √n times the correlation with a k-th neighbour; in noise its sd is under 1.5
MOST_RIPPLE = 0.99  # of the variance; that correlation cannot rule out the rest being noise

# A width that varies
FEWEST_TO_VARY = 60  # fewer points cannot show it in folds
MOST_TO_VARY = 5000  # more resolve finer structure than the part that tunes the widths can see
WIDTH_POINTS = 500  # of a large sample: enough for a smooth field, and quick
FIELD_ANCHORS = 60  # they hold a field of these widths to a few per cent
FIELDS = ((0.6, 0.1), (1.3, 0.4), (1.3, 0.5))  # sd and lengthscale of log ℓ in 1, 2 and 3-D
LOOSE_PRECISION = 0.05  # keeps the amplitude, the noise and the mean width finite
LEAST_ADAPTED_RIDGE = 1e-8  # slopes need more digits than the likelihood itself
ALREADY_EXACT = 1e-6  # misses this small, over the amplitude, are made by that ridge
STILL_EXACT = 3.0  # in logs: noise that rises less than this from there is none
WIDTH_ITERATIONS, WIDTH_PRECISION = 12, 1.5  # later steps gain likelihood and no accuracy
WIDTH_EARLY, WIDTH_PROMISE = 2, 0.04  # so many steps must cut the misses so, or make half the gain
WIDTH_GAIN = 45.0  # an even surface gains less, and one in twenty of those would pass the folds
WIDTH_FOLDS, WIDTH_TESTS, WIDTH_SITES = 4, 2000, 50  # held-out rows, each kriged from its nearest
WIDTH_CONFIDENCE = 1.4  # standard errors by which the held-out error must fall
CONFIDENT_POINTS = 300  # with fewer, chance adopts more and the widths overfit worse
SUBSET_CONFIDENCE = 3.0  # more, where that gives up what all of a large sample has tuned

# Gaps in rough data
GAP_NEIGHBORS = 8  # a place is in a gap if no point is as near as this neighbour mostly is
GAP_SHARES = (0.05, 0.6)  # fewer gaps do not matter, and more leave nothing to test them with
GAP_ROWS = 30_000  # enough to outline the gaps
GAP_TESTS, GAP_SITES = 500, 16  # held-out rows of each pattern, and the nearest that predict them
GAP_REACH = 3.0  # lengthscales, beyond which a kernel says next to nothing
GAP_WIDENING = 10.0  # any wider, and Matérn 1/2 predicts just the same
GAP_TOLERANCE = 1.2  # errors in one pattern of gaps differ from another's by more than this

# Uncertainty that varies
SCALE_ROWS = 5000  # leave-one-out misses that set the local scale; rough fits take six times more
SCALE_TRIAL_ROWS = 1000  # enough to tell along which distances the misses vary
SCALE_NEIGHBORS = (200, 60, 20)  # from broad to local; each level shrinks towards the one before
SCALE_PSEUDO_POINTS = (2.0, 5.0, 15.0)  # how strongly it shrinks: the likeliest is taken
SCALE_LEVELS = (0.5, 2.0)  # a larger overall factor speaks of the few sites, not of the fit
SCALE_FREEDOM = 10  # misses have somewhat heavier tails than the normal law
SCALE_GAIN = 6.0  # a level must gain this much on held-out misses
SCALE_SITES = 4  # whose factors are blended at a new point; more would blur them

# An error that a whole survey line shares. A gap is the map's median distance to the nearest row
FEWEST_LINES = 4  # fewer offsets say too little about their spread
LINE_GAP = 1.3  # over the rows' distance to each other; for scattered rows it is 1
LINE_LINK = 3.0  # gaps, within which two rows are of one line; lines lie 4 apart
LINE_LENGTH = 6.0  # gaps; the offset of a shorter cluster cannot be told from the surface
SHARED_LINKED = 2000  # rows enough to outline the lines
SHARED_LINES, SHARED_ROWS = 24, 240  # enough for a spread to within a fifth, and quick
SHARED_KERNELS = ("matern12", "matern52", "gaussian")  # an unsuited kernel's misfit looks the same
SHARED_GAIN = 5.0  # surfaces that the lines barely resolve gain less
ABSORBED_OFFSETS = 1.7  # the surface absorbs part of their variance, such as their mean and slope
