"""Statistics on arrays: likelihoods, priors, integration, MCMC and summaries. Nothing here reads, draws or words."""
