"""The pieces into which the general reader cuts running text."""

import re

from runtop.parsers.text.reading.sketch import pattern

_LETTER = r"[^\W\d]"
_WORD = (
    r"No\.(?=<i> )|(?i:epoch|(?:train_|global_)?step|iter|iteration|batch|ep|e(?=\x01[ :/])"
    r"|(?<=e\x01 )s(?=\x01\])|(?<!\S)b(?=\x01(?:/\x01| +<d>)))"
    r"(?:[_.]?(?=<i>(?![\w.]))|-(?=<i>(?![\w.-])))"  # Epoch3
    r"|[A-Za-z]\([A-Za-z]\([a-z]\)\)(?= ?[:=])"  # D(G(z))
    r"|[|‖]{1,2}[\w∇]{1,12}[|‖]{1,2}(?= ?[:=]|(?<=g[|‖]) <d>)|∇(?= <d>)"  # a norm
    r"|(?i:(?:[a-z]{1,8}_)?(?:loss|acc)|accuracy|lr|lrate|nll|ppl|auc|auroc|dice|psnr|ssim|mae|r?mse)"
    r"-?(?=<d>(?![\w:=]))"  # loss0.53
    r"|(?:(?i:top) (?=\x01 ?[:=A-Za-z]|\x01 <d>)"  # top 5
    r"|(?i:mean|avg|average) (?=\x01[ -](?i:ep|game))"  # mean 100 episode reward
    r"|(?i:content|style|layer|head|scale|level|branch|class) (?=\x01 (?i:loss|acc))"  # layer 2 loss
    rf"|\x01(?=[dD](?:_[a-z]| ?[lL]oss))|{_LETTER})"  # 3D loss
    r"(?:\w|(?<=[A-Za-z_@./ ^-])<x>|[./@+'&^-](?=\w|<x>)"
    r"| / (?=(?:sec|second|s|step|batch)\b)|@| @(?=\x01:)|(?<=<n>)[-:]<d>(?= ?[:=]))*"
)
_RATE = rf"{_LETTER}{{1,20}}(?: ?/ ?{_LETTER}{{1,20}}){{1,2}}"

TOKEN = pattern(
    rf"(?s)(?P<word>(?:{_WORD})(?:\.(?= +<n>))?)|(?P<number>\+?<n>)"
    r"|(?P<separator>[\"']? *(?:(?<!:)[:=](?!:)=?>?|::(?= <n>)|->|\.{3,})\s*"
    r"|(?<=[a-z])(?:[\"'], ?(?=<n>\))|,(?=<n>(?:,[A-Za-z]|$))))"  # ('loss', 0.5) and loss,0.5
    r"|(?P<space>[ #$~≈\"'*]+(?<!  )(?! )|\{(?=<n>))|(?P<wide>[ \t]+)|(?P<open>[\[(])|(?P<other>.)"
)

_LISTED_NAME = r"[^\W\d][\w@\x01-]{0,20}(?:\.? [^\W\d][\w@\x01-]{0,20})?"
# Names in one list and their values in another: (P, R) = (0.5, 0.25), and hits@[1, 5] = [0.5 0.75].
LISTED_NAMES = pattern(
    r"[\[(](?P<names>(?<=@.)\x01(?:, ?\x01){1,9}"
    rf"|{_LISTED_NAME}(?:, ?{_LISTED_NAME}){{1,9}})[\])]"
    r" ?(?:[:=]? ?[\[(]|[:=])(?P<values> *<d>%?(?:[, ]+<d>%?){1,9}+)(?: *[\])])?"
)
# The same without brackets: loss, acc: 0.5, 0.75.
_SHORT_NAME = r"[^\W\d][\w@\x01-]{0,24}(?: (?!and )[^\W\d][\w@\x01-]{0,24}){0,2}"
BETWEEN_NAMES = pattern(r",? and |, ?| / ")
NAMES_IN_A_ROW = pattern(
    rf"(?P<names>{_SHORT_NAME}(?:(?:{BETWEEN_NAMES.pattern}){_SHORT_NAME}){{1,9}})(?: are)? ?(?:=>|[:=|]) *"
    r"[\[(]?(?P<values><n>%?(?:(?:, *| +| ?/ ?|\t)<n>%?){1,9}+)[\])]?(?![\w/])"
)
# After a name.
QUALIFIER = pattern(  # the (ms) of `time (ms): 5`
    r"[\[(](?:[^\s()\[\]:=,|\x00-\x05][^()\[\]:=,|\x00]{0,30}"
    r"|(?<=\w\()<n>(?:[ -]?[a-z]{1,8}(?=\)[:=]))?|(?<=\w\()<d>, \x01?[a-z]{1,8}|(?i:iou|thr\w*|k)=<n>)[\])]"
    r"(?= ?[:=]| +\[? *\+?<n>| \w+ ?[:=])"
)
NUMBER_VALUE = pattern(r"[\[({\"'$~≈ ]*\+?<n>")
WORD_VALUE = pattern(
    r"(?:True|False|None|true|false|null|[nN]/[aA])\b|\"[^\"]{0,200}\"|'[^']{0,200}'"
    r"|(?<==)(?![\w-]{1,40}[:=] ?<d>)[^\s,;|()\[\]{}]+|\[(?!\('\w{1,60}', <n>)[^\[\]]{0,200}\]|[~.]{0,2}/\S+"
    r"|(?<=[a-z]:)[\w./-]{1,200}(?= (?:step|epoch|episode):<i>)"
)

# After a number.
REST_OF_LIST = pattern(r"(?:[, :]+<n>)+,? *[\])]")
DECIMAL_COMMA = pattern(r"\x01,[\x01\x02](?!,<n>|/|[A-Za-z]{3})")
FRACTION = pattern(
    r"\]? ?(?:%(?= ?/ ?<d>%))? ?(?:/(?: all)?|of| {0,10}out of) {0,8}\[?(?P<total><n>)"
    r"(?: ?= ?(?P<ratio><n>)| ?\((?P<percent><n>) ?%\))?"
    r"|/(?:\?|None|Unknown)"
)
ORDINAL = pattern(r"(?:  |[ -])?(?:th|st|nd|rd)\b(?![=:/])")
THEN_A_VALUE = pattern(r"(?: \w{1,20}){1,2} ?(?:[:=]|->) *<n>")
THEN_AN_OUTCOME = pattern(r" (?:loss|acc|accuracy|error|cost|mse|auc) ?[:=] *<d>", re.I)
SPACED_PARTS = pattern(r"(?:%?,?[ \t]+<d>){1,5}(?=%?\s*$)")
OUTCOME_AFTER = pattern(r" ((?:\w{1,12} )?(?:loss|accuracy|reward))\b(?! ?[:=]| +<n>)", re.I)
PER_STEP = pattern(r" (?:per|/) (step|batch|iter|loop)\w*")
END_OF_RANGE = pattern(r"(?:-|(?<=between steps \x01) and )\x01(?![-\w])")
BARE_POINT = pattern(r"\.(?= *[\])])")  # numpy's [41.]
THEN_THE_VALUE = pattern(r":? +(?=<d>)")
WHAT_IT_COUNTS = pattern(r" (?:training )?(epoch|step|iter|batch|episode|update)[a-z]*(?:\(s\))?", re.I)
NTH_COUNTER = pattern(
    r"(?:[ -]?(?:th|st|nd|rd))? (epoch|step|iter|batch|episode)[a-z]*(?: ?[:=]| is) *", re.I
)
THEN_ITS_COUNTER = pattern(r" (epoch|step|iter|batch|episode|update)[a-z]*\b(?! *[:=#\[(]? *\[?<i>)", re.I)
# What an average spans, as in `10 sec: 5.5`.
WINDOW = pattern(r" ?(?:(s)(?:ecs?|econds)?|(min)s?|(ep)(?:s|isodes)?): ?(?=<d>)")
EPISODE_LENGTH = pattern(r" (?:time ?)?(?:steps|frames|moves)\b")
HOW_MANY = pattern(r" [a-z]{2,20}s(?= ?[:=] *<n>)")
ENDS_IN_A_VALUE = pattern(r"<n>\S*\s*$")
GLUED_COUNTER = pattern(  # 第3轮损失
    r"(个?epoch(?=[^\x00-\x7f])|轮(?:训练)?|次(?:迭代|训练)?(?=[后时])|번째 학습)[的后时]?"
    r"(?=[^\x00-\x7f]|[,: ])| (次迭代|次训练|步|轮|个epoch|个batch)",
    re.I,
)
GLUED_UNIT = pattern(
    rf"(?:%|{_RATE}|{_LETTER}{{1,12}}|/s(?:ec)?(?:/gpu)?)(?![\w/]|<x>|[\"']?="
    r"|(?<=epoch): ?<i>|(?<=[lL]oss): ?<d>)"
    r"|[kKM](?=/<n>)"
)
SCALED_TOTAL = pattern(r"(?<=[kKM])/<n>[kKMB]\b")
SPACED_UNIT = pattern(
    rf" (?P<times>[kKM] )?(?P<unit>%|{_RATE}|{_LETTER}{{1,12}}(?: per (?:sec(?:ond)?|step|batch|iter\w*))?)"
    r"(?![\w/]|-[A-Za-z]{2}|<x>|[\"']? ?=|:| ?\([^()]{1,9}\):)"
)
SPLIT_AFTER = pattern(r"(?<=[\x01-\x04%]) ?\((train\w*|tr|val\w*|dev|test|eval)\)(?! [a-z_]+[:=])", re.I)
MORE_PARTS = pattern(r"(?: ?/ ?<d>%?)+")
A_LOSS = pattern(r" (?:loss|cost)", re.I)
ANOTHER_NUMBER = pattern(r" +<n>(?! ?\w+/)")
AVERAGE = pattern(
    r" {0,2}\( *<n> ?(?:%|[a-zA-Z]{1,3})?(?:[ ,/]+<n>(?:/s)?)? *\)"
    r"| ?(?:±|\+/?-) ?<n>%?| \[<d>\]| \(\*[^()]{1,60}\)"
)
SHARE = pattern(r"(?: ?(\()| )(?P<share><d>) ?%(?(1)\)|(?= \||,|$))")
A_DURATION = pattern(r" \(<d> ?(?:m?s|sec)\)")
NAME_AFTER = pattern(
    rf" ?((?:{_WORD})(?:(?:(?<=\.[A-Z])\.)? (?:{_WORD})){{0,2}})(?![\w\x01-\x05]|[\"']? ?=| ?: *<n>)"
    r"(?!(?<=[lL]earning) rate|(?<=[gG]rad) norm)"
)
