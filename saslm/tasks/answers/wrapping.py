"""Taking a chat model's wrapping off its reply, one layer after another."""

import json
import unicodedata

import regex

from saslm.tasks.answers.phrases import ANSWER, ASIDE, PLEASANTRY

_THINKING_TAG = regex.compile(
    r"[<\[◁](/?)(?:think|thinking|thought|reasoning|seed:think)[>\]▷]"
    r"|<\|(?:begin_of_thought|channel\|>analysis<\|message)\|>|<\|(end_of_thought|channel\|>final<\|message)\|>",
    regex.I,
)
_END_OF_TURN = regex.compile(
    r"</s>|<eos>|<end_of_turn>|\[EOS\]|<[|｜](?:im_end|eo[tms]|end)[^<>\s]{0,20}[|｜]>", regex.I
)
_OTHER_TOKEN = regex.compile(
    r"(?:<\|im_start\|>|<start_of_turn>)(?:assistant|model)?|<s>|<bos>|<pad>|<[|｜][^<>\s]{1,30}[|｜]>"
)

_FENCE = regex.compile(r"^[ \t]*```[a-z]*[ \t]*$|```(?:json)?", regex.M)
_JSON_OBJECT = regex.compile(r"^[ \t]*(\{\s*[\"'][^{}]*\})[ \t]*$", regex.M)
_LATEX_TEXT = regex.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}")
_BOXED = regex.compile(r"\\boxed\{([^{}]*)\}|<(?:answer|response|output|final)>([^<]*)</", regex.I)
_HTML_BREAK = regex.compile(r"<br ?/?>|</p>", regex.I)
_HTML_TAG = regex.compile(r"</?(?:b|i|p|em|strong|span|div|code)(?: [^<>]{0,80})?>", regex.I)
_TITLE = regex.compile(r"^[ \t]{0,3}(?:#{1,6}[ \t].*|\*\*[^*\n]+\*\*[ \t]*)$", regex.M)
_EMPHASIS = regex.compile(
    r"[*`]+|(?<!\w)_+(?=[^\W_])|(?<=[^\s_])_{1,3}(?!\w)|^[ \t]{0,3}(?:#{1,6}|>)[ \t]|^[-_]{3,}$"
    r"|[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f\u200e\u200f\u202a-\u202e\u2066-\u2069]",
    regex.M,
)
_CROSSED_OUT = regex.compile(r"^.*[❌✗✘][ \t]*$", regex.M)
_TICKED = regex.compile(r"[✅✓✔]\ufe0f?[ \t]*$", regex.M)
_STAR_BULLET = regex.compile(r"^([ \t]{0,8})\* ", regex.M)
_TABLE = regex.compile(r"^[ \t]{0,8}(\|.*\|)[ \t]*\n[ \t]*\|[-:| ]+\|[ \t]*((?:\n[ \t]*\|.*)+)", regex.M)

# With a + after it, or nothing, उत्तर: or अर्थ: is a word of the answer.
_NOT_A_WORD = r"(?![ ]?\+|[ ]-[ ]|\s*\Z)"
_LABEL = regex.compile(
    r"(?:^|(?<=[.!,।۔] ))[ \t]{0,8}(?:(?:so|thus|therefore|hence|I think|I believe),? )?"
    r"(?:(?:the|my|یہ رہا) )?"
    rf"(?:{ANSWER})(?:(?: to \w+ question| here)? (?:is|(?:must|would|should) be)\b ?:?"
    rf"| (?:है|ہے) ?:| ?[:：=]{_NOT_A_WORD}|(?<=[a-z])(?: [-–—] |[ \t]*\n)| [–—] )\s*",
    regex.I | regex.M,
)
# A heading alone on its line covers all that follows it, and one with text its own paragraph.
_ASIDE = regex.compile(
    rf"^[ \t(]{{0,8}}(?:{ASIDE})(?:[ \t]*:?[ \t]*\n(?s:.*)| ?:{_NOT_A_WORD}(?!.*॥).*(?:\n.+)*)",
    regex.I | regex.M,
)
_is_aside = regex.compile(rf"{ASIDE}|#|no\.?|type|english", regex.I).fullmatch
_is_answer = regex.compile(ANSWER, regex.I).fullmatch


def spoken(reply: str) -> str:
    """The reply without its thinking and its special tokens, up to the end of its turn."""
    kept: list[str] = []
    start, is_thinking = 0, False
    for tag in _THINKING_TAG.finditer(reply):
        closes = bool(tag[1] or tag[2])
        if not is_thinking:
            # A template may open the thinking in the prompt, so that only its end is in the reply.
            kept = [] if closes else [*kept, reply[start : tag.start()]]
        start, is_thinking = tag.end(), not closes
    turns = _END_OF_TURN.split("".join(kept) + ("" if is_thinking else reply[start:]))
    return next((text for turn in turns if (text := _OTHER_TOKEN.sub("", turn)).strip()), "")


def plain(text: str) -> str:
    """Without JSON, LaTeX, HTML and Markdown. What one of them marks as the answer gets a label."""
    text = _FENCE.sub("", unicodedata.normalize("NFC", text).replace("\r\n", "\n"))
    text = _LATEX_TEXT.sub(r"\1", _JSON_OBJECT.sub(_from_json, text))
    if boxed := _BOXED.findall(text):
        text = "\n".join(f"Answer: {answer}" for answer in dict.fromkeys(map("".join, boxed)))
    text = _HTML_TAG.sub("", _HTML_BREAK.sub("\n", text))
    text = _CROSSED_OUT.sub("", text) if _TICKED.search(text) else text
    # A title stays a paragraph of its own, by which the reader of verse knows it.
    text = _TITLE.sub(lambda title: f"{title[0]}\n", _STAR_BULLET.sub(r"\1- ", text))
    return str(_TABLE.sub(_from_table, _EMPHASIS.sub("", text))).strip()


def answer_sections(text: str) -> list[str]:
    """What follows each label such as "Answer:", or else the whole. Explanations and pleasantries go.

    Every labelled answer is kept, so that two cannot pass as one.
    """
    before, *labelled = _LABEL.split(text)
    return [_without_asides(section.strip()) for section in labelled or [before]]


def _without_asides(text: str) -> str:
    first, *others = (_ASIDE.sub("", text).strip() or text).split("\n")
    return "\n".join([first, *(line for line in others if not PLEASANTRY.search(line[:40]))])


def _from_json(found: regex.Match[str]) -> str:
    try:
        text = found[1] if '"' in found[1] else found[1].replace("'", '"')
        fields = {name.replace("_", " "): value for name, value in json.loads(text, strict=False).items()}
    except (ValueError, RecursionError):
        return str(found[0])
    names = (
        list(filter(_is_answer, fields)) or [name for name in fields if not _is_aside(name)] or list(fields)
    )
    values = (fields[name] if isinstance(fields[name], list) else [fields[name]] for name in names)
    return "\n".join(f"Answer: {' '.join(map(str, value))}" for value in values)


def _from_table(table: regex.Match[str]) -> str:
    """The cells of the columns that may hold the answer, one to a line. One column of several is a list."""
    header, *rows = (
        [cell.strip() for cell in line.strip().strip("|").split("|")]
        for line in (table[1], *table[2].strip().split("\n"))
    )
    columns = [at for at, name in enumerate(header) if _is_answer(name)]
    columns = columns or [at for at, name in enumerate(header) if not _is_aside(name)] or [len(header) - 1]
    mark = "- " if len(columns) == 1 and len(rows) > 1 else ""
    return "\n".join(mark + row[at] for row in rows for at in columns if at < len(row))
