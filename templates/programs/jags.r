{% import "programs/about.txt" as about -%}
{% macro density(p) -%}
  {% if p.family == "normal" %}dnorm({{ p.mean }}, {{ p.precision }})
  {%- elif p.family == "t" %}dt({{ p.mean }}, {{ p.precision }}, {{ p.df }})
  {%- elif p.family == "exponential" %}dexp({{ p.rate }})
  {%- else %}dunif({{ p.lower }}, {{ p.upper }}){% endif %}
{%- endmacro -%}
{% set p = fit.residual -%}
{{ about.lines(fit, "#") }}
# JAGS takes a normal distribution's precision: one over its variance.
library(rjags)
load.module("glm")
model <- "model {
  for (i in 1:length(y)) {
    y[i] ~ {{ "dnorm(mu[i], tau)" if p else "dbern(mu[i])" }}
    {{ "mu[i]" if p else "logit(mu[i])" }} <- b0
    {%- for term in fit.terms %} +{{ loop.cycle("", "", "\n     ") }} {{ term.name }} * {{ term.column }}[i]{% endfor %}
  }
  b0 ~ {{ density(fit.intercept) }}
{%- for term in fit.terms %}
  {{ term.name }} ~ {{ density(term.prior) }}
{%- endfor %}
{%- if p and p.family == "inverse_gamma" %}
  tau ~ dgamma({{ p.shape }}, {{ p.scale }})
{%- elif p %}
  sigma ~ {{ density(p) }}{{ " T(0, )" if p.family in ("normal", "t") }}
  tau <- 1 / sigma^2
{%- endif %}
}"
data <- read.csv("{{ fit.data }}")
{%- if fit.centered %}
data[-1] <- lapply(data[-1], function(x) x - mean(x))
{%- endif %}
starts <- lapply(1:4, function(chain) list(b0 = {{ fit.start.b0 }},
  .RNG.name = "base::Mersenne-Twister", .RNG.seed = {{ fit.seed }} + chain))
fit <- jags.model(textConnection(model), data, starts, n.chains = 4)
update(fit, 1000)
draws <- coda.samples(fit, c("{{ fit.effects|map(attribute="name")|join('", "') }}"), 25000)
print(summary(draws))
write.csv(as.matrix(draws), "jags-{{ fit.name }}.csv", row.names = FALSE)
