# Simulates the trial of plan.toml, and writes what R and JAGS make of it to answers.json.
# Run it in this folder:  Rscript answers.R   It needs rjags, MASS, lme4, nlme and jsonlite.
# The stored answers are those of R 4.2.2 and JAGS 4.3.1.
suppressMessages(library(rjags))
set.seed(1)
LEVEL <- 0.9
TAILS <- c(1 - LEVEL, 1 + LEVEL) / 2
ARMS <- c("placebo", "low", "high")

# The data ----

n <- 150
d <- data.frame(id = 1:n, arm = factor(sample(rep(ARMS, c(56, 50, 44))), ARMS), x = round(rnorm(n, 3, 1), 2))
d$site <- sample(rep(1:15, 10))
d$sex <- sample(c("F", "M", NA), n, TRUE, c(0.5, 0.45, 0.05))
d$weight <- replace(round(rgamma(n, 20, 0.25), 1), sample(n, 7), NA)
d$weeks <- sample(2:8, n, TRUE)
eta <- c(0, -0.25, -0.4)[d$arm] + 0.7 * (d$x - 3)
by_site <- rnorm(15, 0, 0.8)[d$site]
d$normal <- replace(round(eta + rnorm(n, 0, 1.2), 2), sample(n, 9), NA)
d$lognormal <- round(exp(1 + eta + rnorm(n)), 3)
d$student <- round(eta + rt(n, 3), 2)
d$binary <- rbinom(n, 1, plogis(1.5 * eta - 0.3))
d$poisson <- rpois(n, d$weeks * exp(eta - 1.5))
d$negative_binomial <- rnbinom(n, 1.5, mu = d$weeks * exp(eta - 1))
d$ordinal <- findInterval(eta + rlogis(n), c(-1.5, -0.2, 1.2)) + 1
d$normal_by_site <- round(eta + by_site + rnorm(n), 2)
d$binary_by_site <- rbinom(n, 1, plogis(eta + 1.3 * by_site))
visits <- merge(d[c("id", "arm", "x")], data.frame(week = 1:3))
visits$y <- round(visits$week / 2 * eta[visits$id] + rnorm(n)[visits$id] + rnorm(3 * n, 0, 0.7), 2)
visits <- visits[visits$week <= sample(1:3, n, TRUE, c(0.1, 0.1, 0.8))[visits$id], ]
risks <- list(Headache = c(0.2, 0.2, 0.25), Nausea = c(0.05, 0.2, 0.4), Rash = c(0.1, 0.04, 0.1), Fever = c(0.02, 0.06, 0.1))
events <- do.call(rbind, lapply(names(risks), function(term) data.frame(id = rep(d$id, rpois(n, risks[[term]][d$arm])), term)))
events$system <- ifelse(events$term %in% c("Headache", "Fever"), "General", "Other")
events$severity <- sample(c("mild", "severe"), nrow(events), TRUE, c(0.7, 0.3))
events$serious <- sample(c("no", "yes"), nrow(events), TRUE, c(0.85, 0.15))
write.csv(d, "trial.csv", row.names = FALSE, na = "", quote = FALSE)
write.csv(visits[c("id", "week", "y")], "visits.csv", row.names = FALSE, quote = FALSE)
write.csv(events, "events.csv", row.names = FALSE, quote = FALSE)

# What was observed ----

by_arm <- function(rows, summary) unname(lapply(split(rows, rows$arm), summary))
moments <- function(y) list(mean = mean(y, na.rm = TRUE), sd = sd(y, na.rm = TRUE))
tally <- function(y) list(events = sum(y), proportion = mean(y))
rate <- function(y, weeks) list(events = sum(y), exposure = sum(weeks), rate = sum(y) / sum(weeks))
observed <- list(
  normal = by_arm(d, function(a) moments(a$normal)),
  lognormal = by_arm(d, function(a) c(moments(a$lognormal), geometric_mean = exp(mean(log(a$lognormal))))),
  student = by_arm(d, function(a) moments(a$student)),
  binary = by_arm(d, function(a) tally(a$binary)),
  poisson = by_arm(d, function(a) rate(a$poisson, a$weeks)),
  ordinal = by_arm(d, function(a) list(
    counts = tabulate(a$ordinal, 4), shares = tabulate(a$ordinal, 4) / nrow(a),
    median = as.list(as.character(unique(sort(a$ordinal)[c(nrow(a) + 1, nrow(a) + 2) %/% 2])))
  )),
  repeated = by_arm(visits, function(a) c(
    moments(a$y[a$week == 3]),
    list(visits = unname(lapply(split(a$y, a$week), function(y) c(moments(y), n = length(y)))))
  ))
)
baseline <- list(
  weight = list(missing = unlist(by_arm(d, function(a) sum(is.na(a$weight)))), spreads = by_arm(d, function(a) c(
    moments(a$weight),
    list(median = median(a$weight, TRUE), quartiles = unname(quantile(a$weight, c(0.25, 0.75), TRUE, type = 2)))
  ))),
  sex = list(missing = unlist(by_arm(d, function(a) sum(is.na(a$sex)))), categories = lapply(c("F", "M"), function(level) list(
    label = level, counts = unname(table(d$sex, d$arm)[level, ]), shares = unname(prop.table(table(d$sex, d$arm), 2)[level, ])
  )))
)
harm <- function(rows, people = unique(rows$id)) list(
  participants = tabulate(d$arm[people], 3), shares = tabulate(d$arm[people], 3) / tabulate(d$arm),
  events = tabulate(d$arm[rows$id], 3), all_participants = length(people), all_events = nrow(rows)
)
graded <- split(events, events$severity)
harms <- c(
  list(any = harm(events), serious = harm(events[events$serious == "yes", ]), severe = harm(graded$severe)),
  list(mild = harm(graded$mild, setdiff(graded$mild$id, graded$severe$id))),
  lapply(split(events, events$system), harm), lapply(split(events, events$term), harm)
)

# Classical estimates, on the model's scale: the intercept, each arm, then any covariate ----

wald <- function(estimate, covariance, critical = qnorm(TAILS)) {
  se <- sqrt(diag(as.matrix(covariance)))
  lapply(seq_along(estimate), function(at) list(estimate = estimate[[at]], se = se[[at]], interval = estimate[[at]] + critical * se[[at]]))
}
of_fit <- function(fit, ...) wald(coef(summary(fit))[, 1], vcov(fit), ...)
of_lm <- function(fit) of_fit(fit, qt(TAILS, df.residual(fit)))
# With the observed information on every parameter, where a package would hold the variances fixed
of_likelihood <- function(log_likelihood, X, extras) {
  k <- seq_len(ncol(X))
  cost <- function(p) -log_likelihood(drop(X %*% p[k]), exp(p[-k]))
  best <- nlminb(rep(0, ncol(X) + extras), cost)$par
  wald(best[k], solve(optimHess(best, cost))[k, k])
}
equicorrelated <- function(residuals, sds) {
  root <- chol(diag(sds[1]^2, length(residuals)) + sds[2]^2)
  -sum(log(diag(root))) - sum(backsolve(root, residuals, transpose = TRUE)^2) / 2
}
classical <- lapply(c(unadjusted = "arm", adjusted = "arm + x"), function(terms) {
  on <- function(left, more = "") as.formula(paste(left, "~", terms, more))
  X <- model.matrix(on(""), d)
  ordered <- MASS::polr(on("factor(ordinal)"), d, Hess = TRUE, control = list(reltol = 1e-14))
  list(
    normal = of_lm(lm(on("normal"), d)),
    lognormal = of_lm(lm(on("log(lognormal)"), d)),
    student = of_likelihood(function(eta, e) sum(dt((d$student - eta) / e[1], e[2], log = TRUE) - log(e[1])), X, 2),
    binary = of_fit(glm(on("binary"), binomial, d)),
    poisson = of_fit(glm(on("poisson", "+ offset(log(weeks))"), poisson, d)),
    negative_binomial = of_likelihood(function(eta, e) sum(dnbinom(d$negative_binomial, e, mu = d$weeks * exp(eta), log = TRUE)), X, 1),
    ordinal = wald(coef(ordered), vcov(ordered)[names(coef(ordered)), names(coef(ordered))]), # which has no intercept
    normal_by_site = of_likelihood(function(eta, e) sum(tapply(d$normal_by_site - eta, d$site, equicorrelated, e)), X, 2),
    binary_by_site = of_fit(lme4::glmer(on("binary_by_site", "+ (1 | site)"), d, binomial, nAGQ = 25))
  )
})
by_visit <- nlme::gls(
  y ~ 0 + factor(week) / (arm + x), visits, nlme::corSymm(form = ~ week | id), nlme::varIdent(form = ~ 1 | week)
)
repeated <- sapply(ARMS[-1], simplify = FALSE, function(arm) {
  named <- paste0("factor(week)", 1:3, ":arm", arm)
  wald(coef(by_visit)[named], vcov(by_visit)[named, named])
})

# Posteriors of the adjusted models, under the priors of plan.toml ----

draw <- function(text, data, names) {
  model <- jags.model(textConnection(text), data, list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = 1), quiet = TRUE)
  update(model, 1000, progress.bar = "none")
  as.matrix(coda.samples(model, names, 60000, progress.bar = "none"))
}
summarize <- function(draws) list(
  mean = mean(draws), median = median(draws), sd = sd(draws), eti = unname(quantile(draws, TAILS)),
  hpd = as.vector(HPDinterval(mcmc(draws), LEVEL)), ess = unname(effectiveSize(draws)), below_0 = mean(draws < 0)
)
# By Savage and Dickey's ratio, with the share of the draws that it rests on
bayes_factor <- function(draws) {
  near <- mean(abs(draws) < 0.1 * sd(draws))
  list(bf10 = dnorm(0, 0.1, 0.7) / (near / (0.2 * sd(draws))), near = near)
}
SD <- "residual_sd ~ dnorm(0, 1 / 2^2) T(0, )"
SITES <- "cluster_sd ~ dnorm(0, 1) T(0, ); for (j in 1:15) { z[j] ~ dnorm(0, 1) }"
fit <- function(y, likelihood, extras = c(), more = "") {
  X <- model.matrix(~ arm + x, d)[!is.na(y), -1]
  data <- list(y = y[!is.na(y)], X = scale(X, scale = FALSE), weeks = d$weeks, site = d$site)
  draws <- suppressWarnings(draw(sprintf("model {
    for (i in 1:length(y)) { eta[i] <- centered + inprod(X[i, ], b); y[i] ~ %s }
    centered ~ dnorm(0, 1 / 2^2); b[1] ~ dnorm(0.1, 1 / 0.7^2); b[2] ~ dnorm(0.1, 1 / 0.7^2); b[3] ~ dnorm(0, 1)
    %s }", likelihood, more), data, c("centered", "b", extras)))
  b <- draws[, c("b[1]", "b[2]", "b[3]")]
  data.frame(intercept = draws[, "centered"] - drop(b %*% colMeans(X)), low = b[, 1], high = b[, 2], covariates = b[, 3], draws[, extras, drop = FALSE])
}
fits <- list(
  normal = fit(d$normal, "dnorm(eta[i], 1 / residual_sd^2)", "residual_sd", SD),
  lognormal = fit(d$lognormal, "dlnorm(eta[i], 1 / residual_sd^2)", "residual_sd", SD),
  student = fit(d$student, "dt(eta[i], 1 / residual_sd^2, degrees_of_freedom)", c("residual_sd", "degrees_of_freedom"), paste(SD, "; degrees_of_freedom ~ dgamma(2, 0.1)")),
  binary = fit(d$binary, "dbern(ilogit(eta[i]))"),
  poisson = fit(d$poisson, "dpois(weeks[i] * exp(eta[i]))"),
  negative_binomial = fit(d$negative_binomial, "dnegbin(1 / (1 + dispersion * weeks[i] * exp(eta[i])), 1 / dispersion)", "dispersion", "dispersion ~ dexp(1)"),
  normal_by_site = fit(d$normal_by_site, "dnorm(eta[i] + cluster_sd * z[site[i]], 1 / residual_sd^2)", c("residual_sd", "cluster_sd"), paste(SD, ";", SITES)),
  binary_by_site = fit(d$binary_by_site, "dbern(ilogit(eta[i] + cluster_sd * z[site[i]]))", "cluster_sd", SITES)
)
# Draws by arms: the mean outcome had everyone been in that arm, over any random intercept too
standardized <- function(f, inverse_link) sapply(ARMS, function(arm) {
  eta <- f$intercept + (if (arm == "placebo") 0 else f[[arm]]) + outer(f$covariates, d$x)
  if (is.null(f$cluster_sd)) return(rowMeans(inverse_link(eta)))
  z <- seq(-5, 5, 0.5)
  drop(sapply(z, function(each) rowMeans(inverse_link(eta + each * f$cluster_sd))) %*% dnorm(z)) / sum(dnorm(z))
})
rates <- lapply(fits[c("poisson", "negative_binomial")], standardized, exp)
risks <- lapply(fits[c("binary", "binary_by_site")], standardized, plogis)
effects <- function(f) as.matrix(f[ARMS[-1]])
measures <- c(
  lapply(fits[c("normal", "student", "normal_by_site")], function(f) list(mean_difference = effects(f))),
  list(lognormal = list(log_geometric_mean_ratio = effects(fits$lognormal))),
  Map(function(r, f) list(log_rate_ratio = effects(f), rate_difference = r[, -1] - r[, 1]), rates, fits[names(rates)]),
  Map(function(r, f) list(log_odds_ratio = effects(f), risk_difference = r[, -1] - r[, 1], log_risk_ratio = log(r[, -1] / r[, 1])), risks, fits[names(risks)])
)
by_column <- function(draws, summary) lapply(as.data.frame(draws), summary)
beyond <- function(draws, size) by_column(draws, function(x) list(below = mean(x < -size), above = mean(x > size)))
tails <- list( # beyond each outcome's `important`, which is also its margin
  normal = beyond(measures$normal$mean_difference, 0.2),
  lognormal = beyond(measures$lognormal$log_geometric_mean_ratio, -log(0.8)),
  binary = beyond(measures$binary$risk_difference, 0.05),
  binary_by_site = beyond(measures$binary_by_site$log_risk_ratio, -log(0.9)),
  poisson = beyond(measures$poisson$log_rate_ratio, -log(0.75))
)

# Posterior predictive checks: the share of replicates whose feature is at least that of the data ----

check <- function(f, y, simulate, features) {
  rows <- d[!is.na(y), ]
  rowMeans(do.call(cbind, lapply(seq(1, nrow(f), 6), function(at) {
    p <- f[at, ]
    eta <- p$intercept + c(0, p$low, p$high)[rows$arm] + p$covariates * rows$x
    features(simulate(eta, p), eta, rows) >= features(y[!is.na(y)], eta, rows)
  })))
}
shape <- function(y, eta, rows) {
  r <- y - eta - mean(y - eta)
  by <- tapply(r^2, rows$arm, mean)
  c(skewness = mean(r^3) / mean(r^2)^1.5, kurtosis = mean(r^4) / mean(r^2)^2, unequal_spread = max(by) / min(by))
}
scatter <- function(y, eta, rows) {
  mu <- rows$weeks * exp(eta)
  c(dispersion = mean((y - mu)^2 / (mu + 0.1)), zeros = mean(y == 0))
}
groups <- interaction(d$arm, cut(d$x, quantile(d$x), include.lowest = TRUE))
pearson <- function(y, eta, rows) c(calibration = sum(rowsum(y - plogis(eta), groups)^2 / (rowsum(dlogis(eta), groups) + 0.5)))
# Draws from the normal approximation stand in for the posteriors of the ordinal and the repeated outcome.
ordered <- MASS::polr(factor(ordinal) ~ arm + x, d, Hess = TRUE)
ordinal_draws <- MASS::mvrnorm(10000, c(coef(ordered), ordered$zeta), vcov(ordered))
unequal_odds <- function(y, chances) {
  variance <- rowsum(chances * (1 - chances), d$arm) + 0.5
  shift <- rowsum(outer(y, 1:3, ">") - chances, d$arm) / variance
  shift <- sweep(shift, 2, colSums(shift * variance) / colSums(variance))
  sum((shift - rowSums(shift * variance) / rowSums(variance))^2 * variance)
}
proportional_odds <- mean(apply(ordinal_draws, 1, function(p) {
  chances <- plogis(outer(drop(model.matrix(~ arm + x, d)[, -1] %*% p[1:3]), p[4:6], "-"))
  unequal_odds(1 + rowSums(runif(n) < chances), chances) >= unequal_odds(d$ordinal, chances)
}))
covariance <- unclass(nlme::getVarCov(by_visit, individual = as.character(visits$id[visits$week == 3][1])))
visit_design <- model.matrix(~ 0 + factor(week) / (arm + x), visits)
repeated_shape <- rowMeans(apply(MASS::mvrnorm(10000, coef(by_visit), vcov(by_visit)), 1, function(p) {
  drawn <- solve(rWishart(1, n - 4, solve(covariance) / (n - 4))[, , 1])
  sds <- sqrt(diag(drawn))[visits$week]
  errors <- MASS::mvrnorm(n, rep(0, 3), drawn)[cbind(visits$id, visits$week)]
  shape(errors / sds, 0, visits) >= shape(drop(visits$y - visit_design %*% p) / sds, 0, visits)
}))
new_sites <- function(p) rnorm(15, 0, p$cluster_sd)[d$site]
checks <- lapply(list(
  ordinal = c(proportional_odds = proportional_odds), repeated = repeated_shape,
  lognormal = check(fits$lognormal, log(d$lognormal), function(eta, p) rnorm(n, eta, p$residual_sd), shape),
  normal_by_site = check(fits$normal_by_site, d$normal_by_site, function(eta, p) rnorm(n, eta + new_sites(p), p$residual_sd), shape),
  binary_by_site = check(fits$binary_by_site, d$binary_by_site, function(eta, p) rbinom(n, 1, plogis(eta + new_sites(p))), pearson),
  normal = check(fits$normal, d$normal, function(eta, p) rnorm(length(eta), eta, p$residual_sd), shape),
  student = check(fits$student, d$student, function(eta, p) eta + p$residual_sd * rt(n, p$degrees_of_freedom), shape),
  binary = check(fits$binary, d$binary, function(eta, p) rbinom(n, 1, plogis(eta)), pearson),
  poisson = check(fits$poisson, d$poisson, function(eta, p) rpois(n, d$weeks * exp(eta)), scatter),
  negative_binomial = check(fits$negative_binomial, d$negative_binomial, function(eta, p) rnbinom(n, 1 / p$dispersion, mu = d$weeks * exp(eta)), scatter)
), as.list)

# Each adverse event's shrunken log odds ratio against control ----

terms <- unique(events$term)
affected <- sapply(terms, function(term) harms[[term]]$participants)
excess <- lapply(c(low = 2, high = 3), function(arm) {
  draws <- draw("model {
    for (k in 1:4) { y[k] ~ dhyper(n[2], n[1], total[k], exp(effect[k])); effect[k] <- center + scale * t[k]; t[k] ~ dt(0, 1, 4) }
    center ~ dnorm(0, 1); scale ~ dnorm(0, 1) T(0, ) }",
    list(y = affected[arm, ], total = affected[1, ] + affected[arm, ], n = tabulate(d$arm)[c(1, arm)]), "effect"
  )
  setNames(by_column(draws, summarize), terms)
})

jsonlite::write_json(list(
  observed = observed, baseline = baseline, harms = harms, classical = classical, repeated = repeated,
  posteriors = lapply(measures, lapply, by_column, summarize), parameters = lapply(fits, by_column, summarize),
  bayes_factors = lapply(fits, function(f) by_column(effects(f), bayes_factor)), rates = lapply(rates, by_column, summarize),
  tails = tails, checks = checks, excess = excess
), "answers.json", auto_unbox = TRUE, digits = I(7), pretty = 1)
