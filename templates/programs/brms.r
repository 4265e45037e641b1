{% import "programs/about.txt" as about -%}
{% macro density(p) -%}
  {% if p.family == "normal" %}normal({{ p.mean }}, {{ p.sd }})
  {%- elif p.family == "t" %}student_t({{ p.df }}, {{ p.mean }}, {{ p.sd }})
  {%- elif p.family == "exponential" %}exponential({{ p.rate }})
  {%- else %}uniform({{ p.lower }}, {{ p.upper }}){% endif %}
{%- endmacro -%}
{{ about.lines(fit, "#") }}
# Stan takes a normal distribution's SD.
library(brms)
priors <- c(
{%- for term in fit.terms %}
  set_prior("{{ density(term.prior) }}", coef = "{{ term.column }}"),
{%- endfor %}
{%- set p = fit.residual %}
{%- if p and p.family == "inverse_gamma" %}
  set_prior("", class = "sigma"),  # the next line puts it on the variance
  set_prior("target += inv_gamma_lpdf(sigma^2 | {{ p.shape }}, {{ p.scale }}) + log(sigma)",
    check = FALSE),
{%- elif p %}
  set_prior("{{ density(p) }}", class = "sigma"
  {%- if p.family == "uniform" %}, lb = {{ p.lower }}, ub = {{ p.upper }}{% endif %}),
{%- endif %}
  set_prior("{{ density(fit.intercept) }}", {{ "class" if fit.centered else "coef" }} = "Intercept")
)
fit <- brm(y ~ {{ "1" if fit.centered else "0 + Intercept" }} + {{ fit.terms|map(attribute="column")|join(" + ") }},
  data = read.csv("{{ fit.data }}"), family = {{ "gaussian" if p else "bernoulli" }}(),
  prior = priors, chains = 4, iter = 11000, warmup = 1000, seed = {{ fit.seed }})
print(fit, digits = 4)
draws <- as.data.frame(fit)
write.csv(data.frame(
  {%- for term in fit.effects %}{{ term.name }} = draws$b_{{ term.column }}{{ ", " if not loop.last }}{% endfor %}),
  "brms-{{ fit.name }}.csv", row.names = FALSE)
