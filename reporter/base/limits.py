"""Sizes past which input is refused at once. Each is well above what a real trial needs."""

PLAN_BYTES = 1_000_000
FILE_BYTES = 500_000_000
ROWS = 1_000_000
CELLS = 30_000_000  # in the columns that the plan uses
ARMS = 12
OUTCOMES = 100
COVARIATES = 100  # coefficients in one model: a categorical covariate has one for each level but its first
LEVELS = 5000
PRIORS = 30
CANDIDATES = 64
SUBGROUPS = 30  # levels of one variable
VISITS = 15
ORDINAL_LEVELS = 40
IMPUTATIONS = 1000
LOOKS = 50
SCENARIOS = 100
REPLICATES = 1_000_000
SIMULATED = 5000  # participants in a simulated trial
CHAINS = 16
DRAWS = 2_000_000  # chains times iterations
