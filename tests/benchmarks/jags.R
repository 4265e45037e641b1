# Usage: Rscript jags.R MODEL DATA.json ITERATIONS. Prints the posterior of `d`, and the seconds that it took.
suppressPackageStartupMessages(library(rjags))
args <- commandArgs(trailingOnly = TRUE)
data <- jsonlite::fromJSON(args[2])
inits <- lapply(1:4, function(chain) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = chain))
seconds <- system.time({
  model <- suppressWarnings(jags.model(args[1], data, inits, n.chains = 4, n.adapt = 500, quiet = TRUE))
  draws <- coda.samples(model, "d", as.integer(args[3]), progress.bar = "none")
})[["elapsed"]]
d <- unlist(draws)
ess <- posterior::ess_bulk(matrix(d, ncol = 4))
cat(jsonlite::toJSON(list(mean = mean(d), sd = sd(d), ess = ess, seconds = seconds), auto_unbox = TRUE, digits = 6))
