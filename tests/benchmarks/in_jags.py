"""The models of `reporter.commands.validate.reference_models`, with the same priors, in JAGS."""

# `d` is the effect. `t` and `x` are centered, and `center` and `scale` are those of the default priors.
SLOPES = "d ~ dnorm(0, 0.25)\n g ~ dnorm(0, 0.25)\n a ~ dnorm(center, pow(2.5 * scale, -2))\n"
ETA = "a + d * t[i] + g * x[i]"
JAGS = {
    "time to event": (  # the partial likelihood, with Efron's weights on those at risk at each event
        """d ~ dnorm(0, 0.25)\n g ~ dnorm(0, 0.25)
        for (i in 1:n) { risk[i] <- exp(d * t[i] + g * x[i]) }
        for (k in 1:length(who)) { ones[k] ~ dbern(risk[who[k]] / inprod(at_risk[k, ], risk[]) / 2) }"""
    ),
    "ordinal": (
        SLOPES.replace("2.5", "10")
        + """edge[1] <- 0\n rate ~ dgamma(4, 8)
        for (k in 2:4) { gap[k] ~ dexp(rate)\n edge[k] <- edge[k - 1] + gap[k] }
        for (k in 1:4) { c[k] <- edge[k] - inprod(edge[], middle[]) }
        for (i in 1:n) { q[i, 1] <- 1\n q[i, 6] <- 0
          for (k in 1:4) { q[i, k + 1] <- ilogit("""
        + ETA
        + " - c[k]) }\n y[i] ~ dcat(q[i, 1:5] - q[i, 2:6]) }"
    ),
    "negative binomial": (
        SLOPES
        + "alpha ~ dt(0, 1, 1) T(0, )\n"
        + f"for (i in 1:n) {{ y[i] ~ dnegbin(1 / (1 + alpha * weeks[i] * exp({ETA})), 1 / alpha) }}"
    ),
    "Poisson": (SLOPES + f"for (i in 1:n) {{ y[i] ~ dpois(weeks[i] * exp({ETA})) }}"),
    "log-normal": (SLOPES + f"s ~ dexp(1)\n for (i in 1:n) {{ y[i] ~ dlnorm({ETA}, pow(s, -2)) }}"),
    "Student t": (
        SLOPES + f"s ~ dexp(1 / scale)\n nu ~ dgamma(2, 0.1)\n for (i in 1:n) {{ y[i] ~ dt({ETA}, pow(s, -2), nu) }}"
    ),
    "repeated": (
        """for (v in 1:4) { b[v] ~ dnorm(0, 0.25)\n g[v] ~ dnorm(0, 0.25)
          a[v] ~ dnorm(means[v], pow(2.5 * sds[v], -2))
          s[v] ~ dexp(1 / sds[v])\n left[v, 1] <- 1\n L[v, v] <- s[v] * left[v, v]
          for (k in 1:(v - 1)) { u[v, k] ~ dbeta((5 - k) / 2, (5 - k) / 2)
            L[v, k] <- s[v] * left[v, k] * (2 * u[v, k] - 1)
            left[v, k + 1] <- left[v, k] * sqrt(1 - pow(2 * u[v, k] - 1, 2)) } }
        for (v in 1:4) { for (k in 1:4) { R[v, k] <- inprod(L[v, 1:min(v, k)], L[k, 1:min(v, k)]) / s[v] / s[k] }
          log_diagonal[v] <- log(P[v, v]) }
        P <- inverse(R)\n zero ~ dpois(1000 + 5 * logdet(R) + 2.5 * sum(log_diagonal))
        d <- b[4]
        for (i in 1:n) { for (v in 1:seen[i]) { m[i, v, 1] <- a[v] + b[v] * t[i] + g[v] * x[i]
          for (k in 1:(v - 1)) { m[i, v, k + 1] <- m[i, v, k] + L[v, k] * e[i, k] }
          wide[i, v] ~ dnorm(m[i, v, v], pow(L[v, v], -2))\n e[i, v] <- (wide[i, v] - m[i, v, v]) / L[v, v] } }"""
    ),
    "random intercept": (
        SLOPES.replace("2.5", "10")
        + f"""tau ~ dt(0, 1, 3) T(0, )\n for (j in 1:max(site)) {{ z[j] ~ dnorm(0, 1) }}
        for (i in 1:n) {{ y[i] ~ dbern(ilogit({ETA} + tau * z[site[i]])) }}"""
    ),
    "subgroups": (
        """mu ~ dnorm(0, 0.25)\n tau ~ dnorm(0, 4) T(0, )\n d <- b[1]
        for (j in 1:4) { z[j] ~ dnorm(0, 1)\n b[j] <- mu + tau * z[j]\n a[j] ~ dnorm(0, 0.16) }
        for (i in 1:n) { y[i] ~ dbern(ilogit(a[region[i]] + b[region[i]] * within[i])) }"""
    ),
    "meta-analytic prior": (
        """mu ~ dnorm(0, 0.25)\n tau ~ dnorm(0, 1) T(0, )\n d ~ dnorm(0, 0.25)
        for (j in 1:4) { a[j] ~ dnorm(mu, pow(tau, -2)) }
        for (j in 1:3) { past[j] ~ dbin(ilogit(a[j]), sizes[j]) }
        for (i in 1:n) { y[i] ~ dbern(ilogit(a[4] + d * (t[i] + 0.5))) }"""
    ),
}
