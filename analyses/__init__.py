"""Statistics on arrays: likelihoods, priors, integration, MCMC and summaries. It has no files, figures or prose."""
