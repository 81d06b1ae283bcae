"""The anustubh: the plain (pathya) rule, the vipulas, and the epic's nine-syllable pada."""

from functools import cache
from itertools import product

from saslm.metre.fit import WEIGHT_NAMES, Fault
from saslm.metre.patterns import Form, PadaRule

SYLLABLES = 8
PATHYA = {"odd": "LGG", "even": "LGL"}

# Syllables 5-7 of an odd pada: the vipula's name, how syllables 1-4 must end, and that condition in words.
VIPULAS = {
    "LLL": ("na", "G", "a guru at syllable 4"),
    "GLG": ("ra", "G", "a guru at syllable 4"),
    "GLL": ("bha", "", ""),
    "GGG": ("ma", "GLG", "GLG at syllables 2-4"),
    "LLG": ("sa", "", ""),
}
_PATHYA_BITS, _VIPULA_BITS, _LICENCE_BITS = 4.5, 7.5, 11.0


class SlokaRule(PadaRule):
    def __init__(self, side: str, pathya_only: bool) -> None:
        hypermetric = side == "odd" and not pathya_only
        super().__init__(self._all_forms, SYLLABLES, SYLLABLES + hypermetric, "free")
        self.side, self.pathya_only = side, pathya_only

    def pathya_faults(self, weights: str, number: int) -> list[Fault]:
        """Where eight syllables depart from pathya."""
        broken = self._broken_opening(weights)
        faults = [Fault(number, 3, "weight", "L", "G", broken)] if broken else []
        reason = self._why_no_vipula(weights)
        for syllable, (found, wanted) in enumerate(zip(weights[4:7], PATHYA[self.side], strict=True), 5):
            if found != wanted:
                message = f"syllable {syllable} should be {WEIGHT_NAMES[wanted]}{reason}"
                faults.append(Fault(number, syllable, "weight", found, wanted, message))
                reason = ""
        return faults

    def _broken_opening(self, weights: str) -> str | None:
        if self.pathya_only:
            return None
        if weights[1:3] == "LL":
            return "syllables 2 and 3 may not both be laghu"
        if self.side == "even" and weights[1:4] == "GLG":
            return "an even pada may not have GLG at syllables 2-4"
        return None

    def _vipula(self, weights: str) -> tuple[str, str, str] | None:
        return VIPULAS.get(weights[4:7]) if self.side == "odd" and not self.pathya_only else None

    def _why_no_vipula(self, weights: str) -> str:
        vipula = self._vipula(weights)
        if vipula is None or weights[:4].endswith(vipula[1]):
            return ""
        return f" ({weights[4:7]} at 5-7 would be {vipula[0]}-vipula, but that needs {vipula[2]})"

    def _form(self, weights: str) -> Form | None:
        if self._broken_opening(weights):
            return None
        if weights[4:7] == PATHYA[self.side]:
            return Form(_PATHYA_BITS)
        vipula = self._vipula(weights)
        if vipula is None or not weights[:4].endswith(vipula[1]):
            return None
        return Form(_LICENCE_BITS, "sa", "sa-vipula") if vipula[0] == "sa" else Form(_VIPULA_BITS, vipula[0])

    def _all_forms(self) -> dict[str, Form]:
        every = ("".join(weights) + "G" for weights in product("GL", repeat=SYLLABLES - 1))
        forms = {weights: form for weights in every if (form := self._form(weights))}
        if self.longest == SYLLABLES:
            return forms
        # The epic resolves the first syllable into two light ones: janamejayasya, abhivādaye.
        return forms | {
            "LL" + weights[1:]: Form(_LICENCE_BITS, form.vipula, "hypermetric")
            for weights, form in forms.items()
            if weights.startswith("GG") and not form.licence
        }


@cache
def sloka_rules(pathya_only: bool) -> tuple[SlokaRule, SlokaRule]:
    return SlokaRule("odd", pathya_only), SlokaRule("even", pathya_only)
