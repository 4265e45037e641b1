{% import "programs/about.txt" as about -%}
{% macro density(p, more="") -%}
  {% if p.family == "normal" %}normal(mean = {{ p.mean }}, var = {{ p.variance }}{{ more }})
  {%- elif p.family == "t" %}t({{ p.mean }}, sd = {{ p.sd }}, {{ p.df }}{{ more }})
  {%- elif p.family == "exponential" %}expon(scale = {{ p.mean }})
  {%- elif p.family == "inverse_gamma" %}igamma({{ p.shape }}, scale = {{ p.scale }})
  {%- else %}uniform({{ p.lower }}, {{ p.upper }}){% endif %}
{%- endmacro -%}
{% set p = fit.residual -%}
{% set spread = "variance" if p and p.family == "inverse_gamma" else "sigma" -%}
{{ about.lines(fit, "/*", " */") }}
data trial;
  infile "{{ fit.data }}" dsd firstobs = 2;
  input y {{ fit.terms|map(attribute="column")|join(" ") }};
run;
{%- if fit.centered %}
proc standard data = trial mean = 0 out = trial;
  var {{ fit.terms|map(attribute="column")|join(" ") }};
run;
{%- endif %}
proc mcmc data = trial outpost = draws seed = {{ fit.seed }}
    nbi = 5000 nmc = 500000 thin = 10 propcov = quanew;
  parms b0 {{ fit.start.b0 }}{% for term in fit.terms %} {{ term.name }} 0{% endfor %};
{%- if p %}
  parms {{ spread }} {{ fit.start.sd if spread == "sigma" else fit.start.variance }};
  prior {{ spread }} ~ {{ density(p, ", lower = 0") }};
{%- endif %}
  prior b0 ~ {{ density(fit.intercept) }};
{%- for term in fit.terms %}
  prior {{ term.name }} ~ {{ density(term.prior) }};
{%- endfor %}
  eta = b0
  {%- for term in fit.terms %} +{{ loop.cycle("", "", "\n   ") }} {{ term.name }} * {{ term.column }}{% endfor %};
{%- if p %}
  model y ~ normal(mean = eta, {{ "sd" if spread == "sigma" else "var" }} = {{ spread }});
{%- else %}
  p = logistic(eta);
  model y ~ binary(p);
{%- endif %}
run;
proc export data = draws (keep = {{ fit.effects|map(attribute="name")|join(" ") }}) dbms = csv replace
  outfile = "sas-{{ fit.name }}.csv";
run;
