"""How LLVM, MLIR and assemblers spell the common operations."""

import re
from functools import lru_cache

_SYMBOLS = {
    **{"*": "mul", "\u00d7": "mul", "/": "div", "\u00f7": "div", "%": "rem", "+": "add"},
    **{"-": "sub", "<<": "shl", ">>": "shr", "&": "and", "|": "or", "^": "xor"},
    **dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], "cmp"),
}
# Around these go letters for the type, the width and the sign: fmul, mulhsu, vdivpd, divsi.
_STEMS = {
    "fma": r"fma|muladd|n?m(?:add|sub|acc|addsub|subadd)(?:\d{3})?|ml[as]|ma[cd]|mneg",
    "mul": r"mul|mult(?!i)|multiply|mpy|times",
    "div": r"(?:ceil|floor)?div|divide|divrem",
    "rem": r"rem|remainder|mod|modulo",
    "add": r"add|adc|plus",
    "sub": r"sub|subtract|sbc|rsb|minus",
    "cmp": r"cmp|compare",
    **{name: name for name in ("neg", "abs", "min", "max", "sqrt")},
}
_PREFIX = r"(?P<prefix>v?[pw]?|vfw?|fn?|fp|fi|[isud]|sm|sqr?d|op[fisu]|true)"
# LLVM's machine instructions end in their operands' kinds: MULSDrr, SDIVWr, IMUL32rri8.
_OPERANDS = r"(?:[sp][sd][yz]?|[dhswx])?r[rim]{1,2}|[wx]r|(?:8|16|32|64)[rm][rim]*8?"
_SUFFIX = rf"(?P<suffix>[sp][sd]|[bdfhilqsuw]{{0,3}}|lo|hi|r?p|x|hrsw|{_OPERANDS})"
_PLAIN = {
    "and": r"v?p?and[ilqsw]?",
    "or": r"v?p?or[ilqrsw]?",
    "xor": r"v?p?xor[ilqsw]?|eor",
    "not": r"not|mvn",
    "shl": r"shl[ilq]?|lsl|slli?w?|sal[lq]?",
    "shr": r"[al]?shr|shr[su]i?|shr[lq]|[al]sr|sr[al]i?w?|sar[lq]?",
    "cmp": r"slti?u?",
    "select": r"select|sel|csel|mux",
    "phi": r"phi|selectphi",
    "load": r"load|ld|ldr[bh]?|l[bhw]u?|fl[dw]",
    "store": r"store|st|str[bh]?|s[bhwd]|fs[dw]",
    "const": r"const|constant",
    "input": r"input",
    "output": r"output",
    "br": r"br|cond_br|branch",
    "ret": r"ret|return",
    "getelementptr": r"getelementptr|gep",
    "cast": r"[sz]ext|ext([su]i|f)|trunc[if]?|fp(ext|trunc|to[su]i)|[su]itofp|(bit|index_)?cast",
}
_PATTERNS = [
    *((name, re.compile(stems)) for name, stems in _PLAIN.items()),
    *((name, re.compile(f"{_PREFIX}(?:{stems}){_SUFFIX}")) for name, stems in _STEMS.items()),
]
# As in G_FMUL, v_mul_lo_u32, mul_op and mulsi_extended.
_WRAPPING = re.compile(
    r"^[gsv]_|(?:_(?:op|extended|lo|hi|lohi|[su]|e32|e64|[fiu](?:16|24|32|64)))+$"
)
_RUNS_ON = {"fma": "mul", "rem": "div"}
_LONGEST = 100  # letters in an operation's name

SIMPLE = frozenset({"add", "sub", "neg", "cmp", "and", "or", "xor", "not", "shl", "shr"})
"""What anyone expects of an ALU, so that it needs no note."""


@lru_cache(4096)
def spellings(operation: str) -> tuple[str, ...]:
    """Other names for an operation in lower case, the closest first; none if it is unknown.

    arith.mulf gives mulf, fmul and mul.
    """
    if operation in _SYMBOLS:
        return _names(_SYMBOLS[operation], "")
    if len(operation) > _LONGEST or " " in operation:
        return ()
    for part in re.split(r"\.|::", operation):
        word = _WRAPPING.sub("", part)
        for name, pattern in _PATTERNS:
            if found := pattern.fullmatch(word):
                letter = _type_letter(operation, **found.groupdict()) if name in _STEMS else ""
                return tuple(dict.fromkeys([word] * (word != name) + list(_names(name, letter))))
    return ()


def _type_letter(operation: str, prefix: str = "", suffix: str = "") -> str:
    """As LLVM puts it before the name."""
    is_float = re.search(r"[._]f\d\d|[sp][sd](?:[yz]?r[rim]+)?$|\bfma\b", operation)
    if is_float or "f" in prefix + suffix:
        return "f"
    return next((letter for letter in "us" if letter in prefix + suffix), "i")


def _names(name: str, letter: str) -> tuple[str, ...]:
    names = [name, _RUNS_ON[name]] if name in _RUNS_ON else [name]
    return tuple(start + each for each in names for start in dict.fromkeys([letter, ""]))
