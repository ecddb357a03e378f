"""The styles of a Word report. All of its look is here, so a laboratory can restyle it in Word."""

from dataclasses import dataclass
from typing import Any

from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

INK, MUTED, BLUE, RULE = "1B1B1B", "404040", "14507D", "D5D5D5"
_SERIF, _SANS, _MONO = "Georgia", "Arial", "Courier New"


@dataclass(frozen=True)
class _Look:
    """Lengths are in points. A ``border`` is a side and its width."""

    font: str
    size: float
    before: float = 0
    after: float = 0
    colour: str = INK
    bold: bool = False
    with_next: bool = False
    centred: bool = False
    border: tuple[str, float] | None = None
    shade: str = ""
    inset: float = 0


_LOOKS = {
    "Normal": _Look(_SERIF, 10),
    "Body Text": _Look(_SERIF, 10, 8, 6),
    "List Bullet": _Look(_SERIF, 10, 3, 1),
    "Lead": _Look(_SERIF, 10.5, 8, 8, border=("left", 3), shade="F1F5F9", inset=9),
    "Title": _Look(_SANS, 16, 4, 4, bold=True, with_next=True),
    "Heading 1": _Look(
        _SANS, 12.5, 12, 4, BLUE, bold=True, with_next=True, border=("bottom", 1.25)
    ),
    "Heading 2": _Look(_SANS, 10.5, 12, 3, bold=True, with_next=True),
    "Caption": _Look(_SANS, 8.5, 10, 3, MUTED),
    "Figure": _Look(_SANS, 8.5, 8, with_next=True, centred=True),
    "Table Text": _Look(_SANS, 8.5, 1.5, 1.5),
    "Table Heading": _Look(_SANS, 8.5, 1.5, 1.5, bold=True, with_next=True),
    "Table Gap": _Look(_SANS, 8),
    "Verbatim": _Look(_MONO, 7.5, 4, 4, shade="F6F6F4"),
    "Letterhead": _Look(_SANS, 8.5),
    "Signatory": _Look(_SANS, 8.5, 14, 26, with_next=True),
    "Signature Line": _Look(_SANS, 8.5, colour=MUTED, border=("top", 0.5)),
    "Header": _Look(_SANS, 9, colour="A4260C", bold=True, centred=True),
    "Footer": _Look(_SANS, 8, colour=MUTED, centred=True),
}
# The parts of a style that make it a list or a heading, and that a new look must keep.
_STRUCTURE = {qn("w:numPr"), qn("w:outlineLvl")}


def element(name: str, *children: Any, **attributes: object) -> Any:
    """A WordprocessingML element, for what python-docx has no property for."""
    made = OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(each) for key, each in attributes.items()})
    made.extend(children)
    return made


def border(side: str, points: float, colour: str, space: int = 0) -> Any:
    return element(side, val="single", sz=round(8 * points), space=space, color=colour)


def define(file: WordFile, language: str) -> dict[str, str]:
    """Give the file its styles and its language. Returns each style's id."""
    for setting in file.styles.element.xpath("w:docDefaults//w:lang"):
        setting.set(qn("w:val"), language)
    ids = {}
    for name, look in _LOOKS.items():
        if name not in file.styles:
            file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
        _restyle(file.styles[name], look)
        ids[name] = file.styles[name].style_id
    return ids


def _restyle(style: Any, look: _Look) -> None:
    style.element.get_or_add_rPr().clear()
    style.font.name, style.font.size, style.font.bold = look.font, Pt(look.size), look.bold
    style.font.color.rgb = RGBColor.from_string(look.colour)
    properties = style.element.get_or_add_pPr()
    structure = [each for each in properties if each.tag in _STRUCTURE]
    properties.clear()
    if look.border:
        side, points = look.border
        colour = INK if side == "top" else BLUE
        properties.append(element("pBdr", border(side, points, colour, 6 if look.inset else 2)))
    if look.shade:
        properties.append(element("shd", val="clear", color="auto", fill=look.shade))
    # The schema puts numbering first and the outline level last.
    for each in structure:
        properties.insert(0 if each.tag == qn("w:numPr") else len(properties), each)
    paragraph = style.paragraph_format
    paragraph.space_before, paragraph.space_after = Pt(look.before), Pt(look.after)
    paragraph.line_spacing = 1.08 if look.font == _SERIF else 1.0
    paragraph.keep_with_next, paragraph.widow_control = look.with_next, True
    if look.inset:
        paragraph.left_indent = Pt(look.inset)
    if look.centred:
        paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
