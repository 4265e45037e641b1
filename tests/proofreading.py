"""Checks of a finished document against its results.json."""

import re
from functools import cache, partial
from typing import NamedTuple

import lxml.html
import numpy as np
from fontTools.ttLib import TTFont

from reporter.base.measures import MEASURES
from reporter.render.assets import FONTS, TEMPLATES
from reporter.results.flat import flatten
from tests.support import text_of

PERCENTAGES = {name for name, measure in MEASURES.items() if measure.is_percentage}
NUMBER = re.compile(r"(?<![\w.])(\d[\d,]*(?<!,)(?:\.(\d+))?)(?: × 10\^(−?\d+))?(%)?")
# Fields of the record, by their path. A new one that is printed as a percentage belongs in one of the first two.
PROBABILITY = (
    r"/(p|p_[a-z_]+|p_important/\w+|probability|proportion|shares/\d+|level|threshold|thresholds/\d+|survival)$"
    r"|^rules/|^diagnostic_tests/|/inclusion/|/hypotheses/"
)
WHOLE_PERCENTAGE = r"/(acceptance|outside|\w*weight|robust|bayes_factor_error)$|/p_interaction$|^implied/\d+/p_success"
UNITLESS = r"^fits/|/(n|log10\w*|bf10|replicates)$"  # never on their outcome's scale
POOLED = r"^fits/\d+/(iterations|burn_in|ess_target|least_ess|worst_rhat)|_error$"  # summarized over all outcomes
# Fields that may stand only where the passage or its surroundings have these words
CUES = {r"/acceptance$": "Agreement", "^baseline/": "Baseline", "^prior_checks/": "simulated", "^implied/": "prior"}
# Versions, citations, and bounds such as ">99.9%".
NO_RESULT = re.compile(r"\d+\.\d+\.\d+|WeasyPrint [\d.]+|\d{4};\d+:\d+–\d+|(?:[<>] ?|less than )\d[\d.]*")
MORE, LESS = "higher|longer|greater", "lower|shorter|smaller"


@cache
def _in_templates():
    """The numbers that the templates themselves hold, such as the years of citations; a percentage with its sign."""
    words = " ".join(
        re.sub(r"\{[{%#].*?[}%#]\}|style=\"[^\"]*\"", "", path.read_text("utf-8"), flags=re.S)
        for path in TEMPLATES.rglob("*.html")
    )
    return {match[0] for match in NUMBER.finditer(words)}


def _named(labels, *texts):
    """The keys whose labels stand in the first of the texts that has any; or else all of them."""
    for text in texts:
        if found := {key for key, label in labels if re.search(rf"\b{re.escape(label)}\b", text, re.IGNORECASE)}:
            return found
    return {key for key, _ in labels}


def passages(page):
    """Each sentence and table row, with the texts that may say what it is about, the nearest first."""
    page, heading = lxml.html.fromstring(lxml.html.tostring(page)), ""
    for each in page.xpath(
        "//*[@class='ref' or @class='number' or @class='contents' or @class='facts']|//h2/*|//h4|//sub"
    ):
        each.drop_tree()
    for raised in page.iter("sup"):
        raised.text = f"^{raised.text}"
    for block in page.body.xpath(
        "(.//h2|.//h3|.//p|.//li|.//dd|.//figcaption|.//tr)[not(ancestor::tr or ancestor::li)]"
    ):
        text, captions = text_of(block), map(text_of, block.xpath("ancestor::figure/figcaption"))
        if block.tag in ("h2", "h3"):
            heading = text
        elif block.tag == "tr":
            yield text, [*map(text_of, block.xpath("preceding-sibling::tr[@class='group'][1]")), *captions]
        else:
            sentences, wider = re.split(r"(?<=\.) (?=[A-Z])", text), list(captions) or [heading]
            yield from ((sentence, [*reversed(sentences[:at]), *wider]) for at, sentence in enumerate(sentences))


class Source(NamedTuple):
    """A value of the record, in one form in which it may be printed."""

    outcome: str | None
    prior: str | None
    cue: str
    size: float
    percent: bool  # whether a percent sign follows
    whole: bool = True  # whether it may be rounded to a whole number


def _sources(record):
    outcomes, leaves = {each["key"]: each for each in record["outcomes"]}, list(flatten(record))
    whole = {each.path.removesuffix("decimals") for each in leaves if each.path.endswith("decimals") and not each.value}
    for path, keys, value in leaves:
        if type(value) not in (int, float) or path.endswith("decimals"):
            continue
        if place := re.match(r"outcomes/(\d+)/(?:priors/(\d+))?", path):
            outcome = record["outcomes"][int(place[1])]
            prior = outcome["priors"][int(place[2])]["key"] if place[2] else None
        else:
            outcome, prior = outcomes.get(keys.get("outcome"), {}), keys.get("prior")
        subject = (None, None) if re.search(POOLED, path) else (outcome.get("key"), prior)
        source = partial(Source, *subject, next((cue for field, cue in CUES.items() if re.search(field, path)), ""))
        yield source(abs(value), False)
        if "log10" in path and abs(value) < 300:
            yield source(10.0**value, False)
        if re.search(WHOLE_PERCENTAGE, path):
            yield source(100 * value, True)
        elif re.search(PROBABILITY, path):
            yield source(100 * value, True, bool(outcome.get("imputations")) or path.rpartition("/")[0] + "/" in whole)
        elif re.search(UNITLESS, path):
            continue
        elif keys.get("measure", outcome.get("measure")) in PERCENTAGES:
            yield from (source(100 * abs(value), percent) for percent in (False, True))
        elif path.startswith("prior_checks") and outcome["type"] in ("binary", "time_to_event"):
            yield source(100 * value, True, False)
        elif outcome.get("unit") == "%":
            yield source(abs(value), True)


def _judged_passages(page, record):
    """Each passage, with a test of whether a number may stand there: by the outcomes and the priors that it names."""
    sources, outcomes = list(_sources(record)), record["outcomes"]
    strings = " ".join(each.value for each in flatten(record) if isinstance(each.value, str))
    quoted = _in_templates() | {match[0] for match in NUMBER.finditer(strings)}
    for text, context in passages(page):
        named = _named([(each["key"], each["label"]) for each in outcomes], text, *context)
        priors = _named([(p["key"], p["label"]) for o in outcomes if o["key"] in named for p in o["priors"]], text)
        cues = {"", *(cue for cue in CUES.values() if cue in " ".join([text, *context]))}
        named, priors = named | {None}, priors | {None}
        own = [each[3:] for each in sources if each.outcome in named and each.prior in priors and each.cue in cues]
        yield text, partial(_is_founded, quoted, *np.array(own).T)


def _is_founded(quoted, sizes, percents, whole, number):
    """Whether a match of `NUMBER` is quoted, or is one of the sizes rounded as printed."""
    digits, power, percent = number[1].replace(",", ""), int((number[3] or "0").replace("−", "-")), bool(number[4])
    if number[0] in quoted or abs(power) >= 300:
        return True
    places = len(number[2] or "")
    if not places and float(digits) > (100 if percent else 0):  # its last zeros may be rounding
        places = len(digits.rstrip("0")) - len(digits)
    slack = np.where(whole + bool(number[2]), 0.5001 * 10.0 ** (power - places), 1e-6)
    near = np.abs(sizes - float(digits) * 10.0**power) <= slack
    return (near & (percents == percent)).any()


def unfounded_numbers(page, record):
    """Each number, with its passage, that is no value of the record which could stand there."""
    return [
        f"{number[0]} in: {text}"
        for text, is_founded in _judged_passages(page, record)
        for number in NUMBER.finditer(NO_RESULT.sub("", text))
        if not is_founded(number)
    ]


def false_acceptance(page, record, decimals):
    """The share of all percentages with these decimals that would pass in place of one of the page's."""
    others = [NUMBER.match(f"{each / 10**decimals:.{decimals}f}%") for each in range(1, 100 * 10**decimals)]
    rates = [
        (np.mean([is_founded(each) for each in others]), text.count("%"))
        for text, is_founded in _judged_passages(page, record)
        if "%" in text
    ]
    return np.average([rate for rate, _ in rates], weights=[count for _, count in rates])


def _percent(printed):
    return float(printed.strip("<>%")) / 100


def contradictions(page, record):
    """Sentences of each outcome's results whose direction is not that of the posterior. Also how many were read."""
    found, read = [], 0
    for outcome in record["outcomes"] if record["arms"] else ():
        heads = [each for each in page.iter("h3") if text_of(each).lower() == outcome["label"].lower()]
        paragraphs = [text_of(each) for each in heads[-1].itersiblings("p")]
        for arm, text in zip(record["arms"][1:], paragraphs, strict=False):
            primary = {"outcome": outcome["key"], "model": outcome["primary_model"], "measure": outcome["measure"]}
            primary |= {"prior": outcome["priors"][0]["key"], "arm": arm["label"], "visit": outcome["primary_visit"]}
            e = next(
                each for each in record["estimates"] if all(each.get(key) == value for key, value in primary.items())
            )
            null, below = (
                int(e["measure"].endswith("ratio")),
                e["p_benefit" if outcome["better"] == "lower" else "p_harm"],
            )
            claims = [("median", (e["median"] < null) == (below > 0.5) or abs(below - 0.5) < 0.002)]
            for match in re.finditer(rf"({MORE}|{LESS}) with {re.escape(arm['label'])}", text):
                claims.append((match[0], (match[1] in MORE) == (e["point"] > null)))
            change = rf"any (reduction|increase)(?: in the hazard)?|a (?:shift toward )?({MORE}|{LESS})[a-z ]*?"
            directed, name = rf"probability of (?:{change}) was ([<>]?[\d.]+%)", re.escape(arm["label"])
            for match in list(re.finditer(directed, text))[:1]:
                lower = (match[1] or match[2]) in f"reduction|{LESS}"
                claims.append((match[0], abs(_percent(match[3]) - (below if lower else 1 - below)) <= 0.0101))
            if outcome is record["outcomes"][0]:
                said = rf"{name} (reduced|increased)|[^.]*? was (lower|higher) with {name}"
                sure = rf"high probability \([^)]*\) that (?:{said})"
                for match in (
                    match for each in page.find_class("abstract") for match in re.finditer(sure, text_of(each))
                ):
                    claims.append(
                        (match[0], (below if (match[1] or match[2]) in ("reduced", "lower") else 1 - below) >= 0.95)
                    )
            found += [claim for claim, holds in claims if not holds]
            read += len(claims) - 1
    return found, read


@cache
def _widths(bold):
    font = TTFont(FONTS[bold].path)
    return {chr(code): font["hmtx"][name][0] / font["head"].unitsPerEm for code, name in font.getBestCmap().items()}


def clipped_labels(path):
    """Text that runs past the edge of its figure, by the font's own widths."""
    found = []
    for svg in lxml.html.fromstring(path.read_text("utf-8")).iter("svg"):
        size = [float(each) for each in svg.get("viewbox").split()[2:]]
        for label in svg.iter("text"):
            style, upright = label.get("style"), "rotate(-90" in label.get("transform", "")
            if label.get("x") is None:
                continue
            letters = _widths("600" in style)
            length = float(re.search(r"([\d.]+)px", style)[1]) * sum(letters.get(each, 0.6) for each in label.text)
            before = length * (0.5 if "middle" in style else "end" in style)
            start = float(label.get("y")) - length + before if upright else float(label.get("x")) - before
            if start < -1.5 or start + length > size[upright] + 1.5:
                found.append(label.text)
    return found
