"""From a model and its priors to a posterior, by integration and by MCMC."""
