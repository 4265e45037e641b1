"""The appendix's programs for other tools."""

from dataclasses import dataclass
from pathlib import Path

from reporter.estimation.study import Analysis
from reporter.regulatory.programs import program_models
from reporter.render.templating import environment

TOOLS = {"brms": "r", "jags": "r", "sas": "sas", "stata": "do"}


@dataclass(frozen=True)
class Program:
    outcome: str
    model: str
    prior: str
    tool: str
    path: str
    text: str


def write_programs(analysis: Analysis, overrides: Path | None) -> list[Program]:
    jinja, programs = environment({}, overrides, html=False), []
    for key, model in program_models(analysis).items():
        for tool, suffix in TOOLS.items():
            text = jinja.get_template(f"programs/{tool}.{suffix}").render(fit=model, tool=tool).strip() + "\n"
            programs.append(Program(**key.fields, tool=tool, path=f"programs/{tool}/{model.name}.{suffix}", text=text))
    return programs
