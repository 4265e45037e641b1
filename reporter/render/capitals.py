"""Labels that a dictionary or a database wrote in capitals, as a sentence would have them."""

import re
from collections.abc import Iterable

ABBREVIATION = re.compile(
    "AIDS|ARDS|ANCA|APTT|ASAT|ALAT|CABG|COPD|COVID|CTCAE|DRESS|ECOG|EGFR|GERD|GORD|HELLP|ICANS|LVEF|MRSA|NASH|NAFLD"
    "|NSAID|NSTEMI|NYHA|PCOS|SARS|SIADH|SIRS|STEMI|TEAE|LATAM|EMEA|APAC|VIII"
)
LONGEST_CODE = 8  # characters
# Other words of up to three letters are taken for abbreviations.
SHORT_WORD = re.compile(
    "AN|AND|ARM|AS|AT|AGE|AIR|BAD|BAG|BED|BY|CUT|DAY|DRY|DUE|EAR|END|EYE|FAT|FIT|FLU|FOR|GAS|GUM|GUT|HAY|HIP|HOT|ICE"
    "|ILL|IN|IS|JAW|LAB|LEG|LID|LIP|LOW|MEN|MID|NEW|NO|NON|NOR|NOT|OF|OFF|OIL|OLD|ON|ONE|OR|OUT|PER|PRE|PUS|RED|RIB"
    "|SAC|SEX|SUN|TAG|THE|TIC|TO|TOE|TOO|TWO|UP|USE|WAR|WAX|WET|YES"
)


def level_case(label: str, among: list[str]) -> str:
    """A variable's level in `sentence_case`, unless all its levels are so short that they may be codes."""
    return sentence_case(label, among) if max(map(len, among)) > LONGEST_CODE else label


def sentence_case(label: str, among: Iterable[str]) -> str:
    """`label` in lower case but for abbreviations, if it and those it stands `among` are all in capitals."""
    if any(each != each.upper() for each in (label, *among)):
        return label

    def word(match: re.Match[str]) -> str:
        text = match[0]
        is_pronounceable = len(text) > 3 and text.isalpha() and re.search("[^B-DF-HJ-NP-TV-XZ]", text)
        is_word = is_pronounceable and not ABBREVIATION.fullmatch(text)
        return text.lower() if is_word or SHORT_WORD.fullmatch(text) else text

    return re.sub(r"(?<=\w['’])S\b", "s", re.sub(r"[^\W_]+", word, label))
