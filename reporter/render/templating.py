"""The sandboxed Jinja environment in which every document is worded."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
from jinja2.environment import TemplateModule
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace
from markupsafe import Markup, escape
from pydantic import BaseModel

from reporter.base.files import decode
from reporter.base.measures import MEASURES
from reporter.base.version import VERSION
from reporter.render import numbers
from reporter.render.assets import TEMPLATES, file_within
from reporter.render.capitals import level_case, sentence_case
from reporter.render.views.base import Excerpt, View, few
from reporter.render.views.harms import HarmsView
from reporter.render.views.monitoring import in_arm_order, new_terms, path
from reporter.results.record import matching

# Compiled templates are kept in Jinja's private temporary folder, each with its source's checksum. They hold no data.
CACHE_KEY = f"{VERSION}-{jinja2.__version__}"


def cap(text: str) -> Markup:
    """The text with a capital first letter, unless the first word has capitals of its own, as in pH or eGFR."""
    html = escape(text).strip()
    plain_word = re.match(r"[^\W\d_]+", html)
    return Markup(html[0].upper() + html[1:]) if plain_word and plain_word[0].islower() else html


def series(items: Iterable[object], word: str = "and") -> Markup:
    """A list in prose, as in A, B, and C; with semicolons where an item has a comma of its own."""
    parts = [escape(item).strip() for item in items]
    if len(parts) < 3:
        return Markup(" {} ").format(word).join(parts)
    separator = "; " if any(re.search(",[ \n]", re.sub(r"\([^()]*\)", "", part)) for part in parts) else ", "
    return Markup(separator).join([*parts[:-1], Markup("{} {}").format(word, parts[-1])])


def sentence(text: str) -> Markup:
    """A user's remark, with its capital and its full stop."""
    return cap(text) + ("" if re.search(r"[.?!][\"”’)]?$", text) else ".")


def mentioned(terms: Mapping[str, str], html: str) -> list[tuple[str, str]]:
    """The entries of `terms` whose key occurs as a word in `html`."""
    text = re.sub(r"<[^>]*>", " ", str(html))
    return [(term, meaning) for term, meaning in terms.items() if re.search(rf"(?<![\w-]){re.escape(term)}s?\b", text)]


def entry(key: str, mapping: Mapping[str, object]) -> object:
    """The value of `key` in `mapping`, as a filter."""
    return mapping[key]


@jinja2.pass_environment
def gather(jinja: jinja2.Environment, records: Iterable[Any], *fields: str) -> list[Any]:
    """The items of each record's list in one list, as in `outcomes|gather("priors", "terms")`; or of each list."""
    for field in fields or [""]:
        records = [item for record in records for item in (jinja.getattr(record, field) if field else record)]
    return list(records)


def unbroken(heading: str) -> str:
    """A heading with no line break if it is short, and none after its first word if it is long."""
    return heading.replace(" ", "\u00a0", 1 if len(heading) > 12 else 2)


def code_lines(program: str) -> list[str]:
    """A program's lines, each with an indent that HTML keeps."""
    return ["\u00a0" * (len(line) - len(line.lstrip())) + line.strip() for line in program.splitlines()]


def _stripped(value: Any) -> Any:
    return value.strip() if isinstance(value, Markup) else value


TEXT_FILTERS = cap, series, sentence, sentence_case, level_case, unbroken, code_lines
LOOKUPS = mentioned, matching, entry, gather, new_terms, path, in_arm_order


class Sandbox(SandboxedEnvironment):
    """Templates reach the results' fields, the views and plain values, and no other attribute of any object."""

    OPEN = (str, int, float, list, tuple, dict, date, LoopContext, Namespace, SimpleNamespace, TemplateModule)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(obj, BaseModel):
            return attr in type(obj).model_fields
        allowed = isinstance(obj, (*self.OPEN, numbers.Shown, View))
        return allowed and super().is_safe_attribute(obj, attr, value)

    def call(self, context: Context, function: Any, /, *arguments: Any, **named: Any) -> Any:
        """A macro leaves no stray space, so that it may be laid out freely, joined to other text, or found empty."""
        if isinstance(function, Macro):
            return _stripped(context.call(function, *arguments, **named))
        return super().call(context, function, *arguments, **named)


def _loader(overrides: Path | None) -> jinja2.BaseLoader:
    """A user's file takes the place of the product's of the same name, which remains as `default/<name>`."""
    own = jinja2.FileSystemLoader(TEMPLATES)

    def override(name: str) -> tuple[str, str, None] | None:
        path = file_within(overrides, name)
        return (decode(path.read_bytes(), name), str(path), None) if path else None

    return jinja2.ChoiceLoader([jinja2.FunctionLoader(override), own, jinja2.PrefixLoader({"default": own})])


def environment(context: Mapping[str, Any], overrides: Path | None = None, html: bool = True) -> Sandbox:
    """The sandbox, with its filters and the user's `overrides`. Every template and macro sees `context`."""
    jinja = Sandbox(
        loader=_loader(overrides),
        autoescape=html,
        undefined=jinja2.StrictUndefined,
        optimized=False,  # folding constants takes longer than it saves in a single rendering
        auto_reload=False,
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"reporter-{CACHE_KEY}-{html}-%s"),
        extensions=["jinja2.ext.do"],
        finalize=_stripped,
    )

    @cache
    def kind(name: str) -> SimpleNamespace:
        """The macros of an outcome type, over those of its `bases` and those that all types share."""
        own = jinja.get_template(f"outcomes/{name}.html").module
        bases = ["common", *getattr(own, "bases", [])]
        modules = [*(jinja.get_template(f"outcomes/{each}.html").module for each in bases), own]
        return SimpleNamespace(**{key: value for module in modules for key, value in vars(module).items()})

    jinja.filters |= numbers.FILTERS | {function.__name__: function for function in (*TEXT_FILTERS, *LOOKUPS)}
    jinja.filters |= {"excerpt": Excerpt, "harms_view": HarmsView, "kind": lambda outcome: kind(outcome.type)}
    jinja.tests |= {
        "few": few,
        "ratio": lambda measure: MEASURES[measure].is_ratio,
        "percentage": lambda measure: MEASURES[measure].is_percentage,
        "proportion": lambda measure: MEASURES[measure].is_proportion,
        "sign_sharing": lambda measure: MEASURES[measure].shares_sign,
    }
    jinja.globals |= {**context, "kind": jinja.filters["kind"]}
    return jinja


def compile_ahead(document: str) -> None:
    """Leave a document's templates compiled, and those that it names."""
    jinja, waiting, seen = environment({}), [f"{document}/document.html", "outcomes/common.html"], set()
    while waiting:
        if (name := waiting.pop(0)) not in seen:
            seen.add(name)
            jinja.get_template(name)
            waiting += re.findall(r'(?:import|include|extends) "([\w/.]+)"', (TEMPLATES / name).read_text("utf-8"))
