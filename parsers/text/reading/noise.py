"""Numbers that are no values, and the wrappers round those that are."""

from runtop.parsers.text.reading.sketch import Sketch, pattern

_WRAPPER = pattern(
    r"\b(?:(?:np|numpy|jnp|torch|tf)\.)?(?:[tT]ensor|(?:Device)?[aA]rray|b?float\x01?|u?int\x01?)"
    r"\(\[{0,2}(?= *<n>\.?\]{0,2}[,)](?! *<n>))"
    r"|<?(?:tf\.)?Tensor[(:] ?shape=.{0,120}?(?:numpy=|value= ?|stop_gradient=\w+, *\[?)(?=<n>[\])>])"
    r"|\x01 ?%\[[*=#>.-]{4,200}\](?=<d>)"  # a bar between a name and its value
    r"|(?<=<n>)\.?\]{0,2}"
    r"(?:, ?(?:device|dtype|grad_fn|requires_grad|shape|weak_type)=(?:\(\)|[^,()]{1,60})){1,4}\)"
)
# What a scheduler says round the rate that it has set.
_RATE_IS_SET = pattern(
    r"(?i)(?:\b(?:\w{0,30}scheduler )?(?:set|adjust|reduc|decay|decreas|chang|updat)[a-z]{0,4} (?:the )?)?"
    r"\b(?P<name>learning[ _]rate|lr)(?: is| was| has been)?(?: [a-z]{1,9}ed| set)?(?: of group \x01)?"
    r"(?:(?: from <n>)? (?:to|as)|:? <d> ?-+>)(?=:? +<d>)"
)
_NAMES_AND_VALUES_IN_A_ROW = pattern(r"[\s\x00]*+(?:[A-Za-z][\w /]{0,40}(?:, |[;|])<n>(?:, |[;|]|,? *$)){2,}")
_BRACKETED_NAME = pattern(
    r"(?<![^\s\x00,|])(?<![A-Za-z] )\[[A-Za-z][A-Za-z_ -]{0,24}\]"
    r"(?= ?[:=] ?<n>| <d>(?:[\s,]|$)|(?i:(?<=epoch\])|(?<=step\])|(?<=iter\])|(?<=batch\])) <i>)"
)
# What stands between a name and its value, or between a count and its total.
_FILLER = pattern(
    r"(?<=[A-Za-z] )(?:-{3,200}|={3,200}|\*{3,200})(?= <d>\s*$)|for \x01 epoch(?=:? <d>)"
    r"|(?<=[A-Za-z] )(?i:(?:(?:over|of|for|in|on) )?(?:the )?(?:last|past|previous|recent) \x01 [a-z]{2,12}s)"
    r"(?= ?[:=] *<d>| is <d>)"
    r"|(?<=creased |mproved )(?:\(|from )<d> (?:-+>|to)(?= <d>)"  # only the new value counts
    r"|(?<=[lL]oss: )<d> -+>(?= <d>\s*$)"
    r"|(?<=: )-{2,200}(?= \(?<d>)|(?<=\x01) completed(?= out of \x01)"
    r"|(?<=\w )(?:[nN][°º]|№)(?= ?<i>)"
)
# Marks that stand for a colon after a counter's name: `epoch - 3,` and `epoch <3>`.
_BEFORE_A_COUNT = pattern(
    r"(?i:(?<=epoch )|(?<=step )|(?<=episode )|(?<=iteration ))(?:-(?= <i>,)|<(?=<i>>))"
)
# A counter that is part of a name, as in `epoch_3_loss:` and `loss (epoch 3):`.
_COUNTER_IN_A_NAME = pattern(
    r"(?i)(?<!\w)(?:epoch|step|iter)(_)<i>(_)(?=[a-z][a-z_]{1,30} ?[:=])"
    r"|(?<=[a-z] )(\()(?:epoch|step|iter|iteration|round) <i>(\))(?= ?[:=] ?<d>)"
)
_DASH_BEFORE_A_VALUE = pattern(r"(?<=[A-Za-z\x01] )-(?= <d>(?:$|,? +[A-Za-z]))")
_AFTER_A_NAME = pattern(r",(?= <n>)|[;|](?=<n>)")
_PRINTED_TUPLE = pattern(r"\((?:'[^']{1,60}', <n>(?:, |\)$)){1,20}")  # by Python 2
_AFTER_A_STRING = pattern(r"',(?= <n>)")
_SUFFIX = r"pth?|ckpt|npz|npy|json|ya?ml|bin|h\x01|png|jpg|txt|log|csv|pkl|tar|gz|so|py|safetensors"
_NOISE = pattern(
    r"\b(?:[tT]ensor|[aA]rray|Size)\(\[[^()]*\)?"
    r"|\w{2,8}://\S+"
    r"|(?<![^\s='\"(])[~.]{0,2}/[\w.][^\s,'\"]*"  # a path
    rf"|(?<![^\s='\"(])[^\s='\"(,]{{1,200}}\.(?:{_SUFFIX})\b\S*"
    r"|(?<![\w\x01-\x05-])(?:\x01 days?, |\x01-)?\x01:\x01(?::<n>)?(?: ?[AP]M\b)?"  # 1 day, 2:03:04
    r"|\x01 ?d \x01 ?h(?: \x01 ?m\w*)?"  # 1d 2h 3m
    r"|\x01 ?h[: ]?\x01 ?m(?:in)?(?:[: ]?<n> ?s)?\b"  # 2h 3m 4s
    r"|\x01 ?m(?:in)?[: ]?<n> ?s(?:ec)?\b"  # 3m 4s
    r"|(?:(?:Step|Tot): )?\x01s\x01ms\b|(?<=\]  )Step: \x01m?s \| Tot: (?:\x01m?s?){1,2}"
    r"|\[[=#█>-][=#█>. -]{8,200}\]|\[=\]"  # a home-made bar
    r"|(?<=[\s(])(?:prev )?[Bb]est:? <d>%? "
    r"(?:ep <i>|(?:@|at|in|on|from) ?(?:(?:[eE]poch|iter|step) <i>|<i> (?:epoch|iter|step)))"
    r"|(?<=reached <d> )\(best <d>\)"
    r"|\bcuda:\x01|\x01x[\x01-\x05a-f]+"
)


def without_noise(sketch: Sketch) -> None:
    if "(" in sketch.text or "%[" in sketch.text:
        sketch.rub_out_all(_WRAPPER, " ")
    for found in _BRACKETED_NAME.finditer(sketch.text):
        sketch.rub_out(found.start(), found.start() + 1, ",")
        sketch.rub_out(found.end() - 1, found.end(), " ")
    for found in _COUNTER_IN_A_NAME.finditer(sketch.text):
        for group in (1, 2) if found[1] else (3, 4):
            sketch.rub_out(*found.span(group), " ")
    if " to" in sketch.text or " as" in sketch.text or "->" in sketch.text:
        for found in _RATE_IS_SET.finditer(sketch.text):
            sketch.rub_out(found.start(), found.start("name"), " ")
            sketch.rub_out(found.end("name"), found.end(), " ")
    sketch.rub_out_all(_FILLER, " ")
    sketch.rub_out_all(_BEFORE_A_COUNT, ":")
    if sketch.text.count(" - \x02") > 1 and sketch.text.rstrip().endswith(" - \x02"):
        sketch.rub_out_all(_DASH_BEFORE_A_VALUE, ":")
    if _NAMES_AND_VALUES_IN_A_ROW.fullmatch(sketch.text):
        sketch.rub_out_all(_AFTER_A_NAME, "=")
    if _PRINTED_TUPLE.fullmatch(sketch.text):
        sketch.rub_out_all(_AFTER_A_STRING, " ")
    sketch.rub_out_all(_NOISE)
