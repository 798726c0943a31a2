"""Names and values in running text: the shape of most lines."""

from msgspec.structs import replace

from runtop.parsers.text.reading.eta import eta_in
from runtop.parsers.text.reading.meaning import template_of
from runtop.parsers.text.reading.noise import without_noise
from runtop.parsers.text.reading.pairs import find_pairs
from runtop.parsers.text.reading.prefixes import Prefix
from runtop.parsers.text.reading.shapes.pairs_samples import SAMPLES
from runtop.parsers.text.reading.shapes.shape import Shape
from runtop.parsers.text.reading.sketch import Sketch, pattern
from runtop.parsers.text.template import ASSIGNMENT, Template, Weight

_SOURCE_CODE = pattern(
    r"[\s\x00]*(?:(?:def|class|return|import|from|if|elif|for|while|assert|raise|with|print|export|echo)"
    r"[ (](?![\w\x01 ]{0,40}: *<d>).*[:)=]"
    r"|self\.|File \"|(?:\+{1,3} \w|# [a-z])(?![\w ]{0,40}: +<d>|f [\w ]{1,20}: ?<i>,)"
    r"|\([\w\x01-]{1,60}\): [A-Z]\w*(?:\x01\w*)?\(|\(\x01-\x01\): |\(\x01,\), \w+=)"
)
# Namespace(lr=0.1, ...) and Dropout(p=0.1) say how things were set up.
_CALL = pattern(
    r"(?:^|[\s\x00:=])(?!(?:Train|Val|Valid|Test|Dev|Eval|Tensor|\w{0,30}(?:Results?|Metrics|Stats))\()"
    r"(?:[A-Z][\w\x01]{2,60}|dict)\(\w[\w\x01]{0,60}="
)
# Under a call such as `EvalArgs(`, a `max_iters` is not the run's.
_NESTED_ARGUMENT = pattern(r" {16,200}max_iters=<i>[,)]+\s*")
_COMPARISON = pattern(r"[\w)\]] [=!]= [\w\x01]")
_ASSIGNMENT = pattern(r"\s*[\w.\x01]{1,80} = (?!<d>, |\[<i>\] ?,)[^=]*[*(\[#]")
# Libraries' chatter: scikit-learn's report, the COCO tools' timings, SciPy's sparse matrices, early stopping.
_CHATTER = pattern(
    r"[\s\x00]*(?:(?:macro|micro|weighted) avg  |(?:DONE|Done) \(t=|\(\x01, \x01\)\t<n>$"
    r"|Metric \S+ improved.{0,60}\. New best score|Validation score did not improve)"
)

_AWAITS_ITS_VALUE = pattern(r"(?i)(?:loss|cost|acc|accuracy|reward)(?: is)? ?[:=]\s*$")
_REPORT_ROW = pattern(r" +accuracy +<d> {2,}<i>\s*")


def read(sketch: Sketch, prefix: Prefix) -> list[Template]:
    if _SOURCE_CODE.match(sketch.text) or _COMPARISON.search(sketch.text) or _CHATTER.match(sketch.text):
        return [Template(stamp=prefix.stamp)]
    eta, is_assignment = eta_in(sketch), _ASSIGNMENT.match(sketch.text)
    without_noise(sketch)
    is_setup = is_assignment or _CALL.search(sketch.text)
    template = template_of("pairs", find_pairs(sketch), prefix)
    if eta and template.step:
        template = replace(template, eta=eta)
    if template.is_counted and not template.fields and _AWAITS_ITS_VALUE.search(sketch.text[-30:]):
        template = replace(template, may_wrap=True)
    if template.total is not None and _NESTED_ARGUMENT.fullmatch(sketch.original):
        return [Template()]
    if _REPORT_ROW.fullmatch(sketch.text):
        template = replace(template, label="report")  # apart from a line that gives the same in full
    if is_setup and not (template.step and template.weight is Weight.STRONG and len(template.settings) < 3):
        shape = ASSIGNMENT if is_assignment else template.shape
        template = replace(template, shape=shape, weight=Weight.NONE, step=None, epoch=None, stages=())
    return [template]


SHAPE = Shape("pairs", read, SAMPLES)
