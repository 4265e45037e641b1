"""Templates word what Python has decided: they do not rank, compute, or ask for an outcome's type."""

import re

import jinja2
import pytest
from jinja2 import nodes

from reporter.base.measures import MEASURES
from reporter.render import numbers
from reporter.render.assets import TEMPLATES

WIDTH = 120
SOURCES = {
    path.relative_to(TEMPLATES).as_posix(): path.read_text("utf-8")
    for path in sorted(TEMPLATES.rglob("*.*"))
    if "__pycache__" not in path.parts
}
RANKING = {"sort", "dictsort", "min", "max", "sum", "abs", "round"}
ORDERING = {"lt", "le", "lteq", "gt", "ge", "gteq", "lessthan", "greaterthan", "<", "<=", ">", ">="}
ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod, nodes.Pow, nodes.Neg)
TYPE_OR_STAND_IN = "|".join([r"type|details(?!\.features).*", *(MEASURES.keys() - {"", "parameter"})])
LISTS = {"list", "gather", "excerpt"}  # filters that give one


def parse(source):
    return jinja2.Environment(extensions=["jinja2.ext.do"]).parse(source)


def is_columns(node):
    return isinstance(node, nodes.Name) and node.name == "columns"


def is_sequence(node):
    """Whether it is plainly a list or a text, which + joins and * repeats."""
    if isinstance(node, nodes.Getitem):
        return isinstance(node.arg, nodes.Slice)
    is_text = isinstance(node, nodes.Const) and isinstance(node.value, str)
    return is_text or isinstance(node, nodes.List) or (isinstance(node, nodes.Filter) and node.name in LISTS)


def is_printed(node):
    """Whether it is, or is a part of, a formatted number or a macro's words."""
    if isinstance(node, nodes.Filter):
        return node.name in numbers.FILTERS or (node.name == "trim" and isinstance(node.node, nodes.Call))
    return is_printed(node.node) if isinstance(node, nodes.Getattr | nodes.Getitem) else isinstance(node, nodes.Call)


def constants(*expressions):
    items = (item for each in expressions for item in getattr(each, "items", [each]))
    return [item.value for item in items if isinstance(item, nodes.Const)]


def is_top_few(cut):
    """A slice may ask for a second or a third item, or drop the end of a word."""
    return (cut.stop and not isinstance(cut.stop, nodes.Neg)) or any(each > 2 for each in constants(cut.start))


def computations(node):
    """A count of columns may be computed and compared, under the name `columns`. A plural may ask for exactly 1."""
    if isinstance(node, nodes.Assign) and is_columns(node.target):
        return
    if isinstance(node, nodes.Filter | nodes.Test):
        named = {node.name, *(constants(*node.args) if re.match("map|select|reject", node.name) else [])}
        if named & (RANKING | ORDERING):
            yield node.lineno, "ranking"
    elif isinstance(node, nodes.Neg):
        if not isinstance(node.node, nodes.Const):
            yield node.lineno, "arithmetic"
    elif isinstance(node, ARITHMETIC):
        if not any(is_sequence(each) or is_columns(each) for each in (node.left, node.right)):
            yield node.lineno, "arithmetic"
    elif isinstance(node, nodes.Compare) and not is_columns(node.expr):
        sides, operators = [node.expr, *(each.expr for each in node.ops)], {each.op for each in node.ops}
        if operators & ORDERING or any(type(each) in (int, float) and each != 1 for each in constants(*sides)):
            yield node.lineno, "threshold"
        elif operators & {"eq", "ne"} and any(map(is_printed, sides)):
            yield node.lineno, "printed text"
    elif isinstance(node, nodes.Slice) and is_top_few(node):
        yield node.lineno, "top few"
    for child in node.iter_child_nodes():
        yield from computations(child)


def questions_of_type(tree):
    """The `details` of a finding, which is always named `found`, are no outcome's."""
    for node in tree.find_all((nodes.Getattr, nodes.Getitem, nodes.Filter, nodes.Compare)):
        if isinstance(node, nodes.Compare):
            named = constants(node.expr, *(each.expr for each in node.ops))
        elif isinstance(node, nodes.Filter):
            named = constants(*node.args, *(each.value for each in node.kwargs if each.key == "attribute"))
            named = [*named, *(each.key for each in node.kwargs)] if re.match("ma|select|reject", node.name) else []
        else:
            named = [node.attr] if isinstance(node, nodes.Getattr) else constants(node.arg)
            named = [] if getattr(node.node, "name", "") == "found" else {"type", "details"}.intersection(named)
        if any(re.fullmatch(TYPE_OR_STAND_IN, str(each)) for each in named):
            yield node.lineno, "type"


def faults(name, source):
    tree = parse(source)
    yield from computations(tree)
    yield from () if name.startswith("outcomes/") else questions_of_type(tree)
    yield from ((at, "long line") for at, line in enumerate(source.splitlines(), 1) if len(line) > WIDTH)


def test_every_template_only_words_the_results():
    found = [f"{name}:{line}: {fault}" for name, source in SOURCES.items() for line, fault in faults(name, source)]
    assert (found, len(SOURCES) > 50) == ([], True)


def test_all_that_is_asked_of_a_type_is_explained_in_the_common_partial():
    common = SOURCES["outcomes/common.html"]
    known = {*re.findall(r"^    (\w+)", common.partition("-#}")[0], re.M), *re.findall(r"{% macro (\w+)", common)}
    known |= {name for names in re.findall(r"^{% set ([\w, ]+) = .*#}$", common, re.M) for name in names.split(", ")}
    asked = {name for source in SOURCES.values() for name in re.findall(r"(?:kind\([^()]*\)|\bk)\.(\w+)", source)}
    assert (asked - known, len(asked) > 30) == (set(), True)


@pytest.mark.parametrize(
    ("expression", "fault"),
    [
        ('terms|sort(attribute="p")', "ranking"),
        ('gaps|map("abs")', "ranking"),
        ('fits|selectattr("iterations", "gt", planned)', "ranking"),
        ("p is lessthan(q)", "ranking"),
        ("100 * error", "arithmetic"),
        ("-n", "arithmetic"),
        ("e.p >= r.rules.high_probability", "threshold"),
        ("e.p == 0.5", "threshold"),
        ("(a|shown).point == b", "printed text"),
        ('w.direction(o) == "lower"', "printed text"),
        ("terms[:5]", "top few"),
        ("terms[5:]", "top few"),
        ("o.type", "type"),
        ('outcomes|rejectattr("type", "eq", "count")', "type"),
        ('outcomes|matching(type="count")', "type"),
        ('o.measure in ("hazard_ratio", "rate_ratio")', "type"),
        ("o.details.distribution", "type"),
        ("x" * WIDTH, "long line"),
    ],
)
def test_each_kind_of_fault_is_caught(expression, fault):
    assert [each for _, each in faults("partials/bad.html", f"{{{{ {expression} }}}}")] == [fault]
