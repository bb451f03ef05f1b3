"""What a page of Markdown means, and what a lesson's file may hold for it."""

import io

import msgspec
import PIL.Image
import pytest

from linviz.analysis.text.markdown import Code, Formulas, Paragraph, Picture, Span, click_count, parse_page
from linviz.base.notices import Refusal
from linviz.files.autosave import RECORD, Abandoned, Autosave, Record
from linviz.files.lesson_plans import Plan, lesson_from
from linviz.files.library import LIBRARY, bundled_lesson
from linviz.files.scenes import decode, encode
from linviz.scene.scene import Image, Lesson, LessonStep
from linviz.scene.sources import opening_scene


def png(*size):
    PIL.Image.new("1", size).save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


def showing(content):
    return Lesson((LessonStep(opening_scene(), page="![](a)", images=(Image("a", content),)),))


def test_each_later_line_of_a_display_waits_for_a_click_with_all_that_follows():
    matrix = "\\begin{bmatrix} 1 & 2 \\\\\n3 & 4 \\end{bmatrix}"
    page = f"$$\nX &= {matrix} \\\\\n&= Y & why\n$$\nSo\n---\n```\n$a$ *b*\n```"
    assert parse_page(page) == (
        Formulas(0, (("X", f"= {matrix}"), ("", "= Y", "why"))),
        Paragraph(1, (Span("So"),)),
        Code(2, "$a$ *b*"),
    )
    assert click_count(page) == 2


def test_markdown_leaves_formulas_and_prices_alone():
    item, grid = parse_page("1. **$a_1 * b_2 * c$** for $5 or $6\n\n|x|y|\n|-|-:|\n|$|r|$|$\\|w\\|$|")
    assert (item.marker, item.spans) == ("1.", (Span("a_1 * b_2 * c", "formula", True), Span(" for $5 or $6")))
    assert ([cell[0].text for cell in grid.rows[1]], grid.alignments) == (["|r|", "\\|w\\|"], ("left", "right"))


def test_html_stays_text_and_an_address_is_only_a_name():
    html = '<img src="a.png"><script>x</script>'
    assert parse_page(f"{html}\n\n![alt](/a.png)") == (Paragraph(0, (Span(html),)), Picture(0, "/a.png", "alt"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: png(1, 1) + bytes(20_000_000), "20 MB"),
        (lambda: png(10_000, 5001), "50 million pixels"),
        (lambda: b"<svg/>", "PNG, JPEG"),
    ],
)
def test_a_file_with_an_image_past_the_limits_is_refused(content, message):
    with pytest.raises(Refusal, match=message):
        decode(encode(showing(content())), "mine.linviz")


def test_the_autosave_holds_the_images(tmp_path):
    autosave, lesson = Autosave(tmp_path), showing(png(3, 2))
    autosave.save(lesson, None)
    (record,) = tmp_path.glob(f"*/{RECORD}")
    assert Abandoned(record.parent, msgspec.json.decode(record.read_bytes(), type=Record)).load() == lesson
    autosave.discard()


def test_a_plan_joins_pages_boards_and_the_steps_of_other_lessons():
    def built(*steps):
        return lesson_from(Plan("Course", list(steps)), LIBRARY).steps

    page, board, *included = built(
        {"plots": False, "page": "a"}, {"plots": False}, {"lesson": "ridge", "steps": [3, 1]}
    )
    assert (page.page, page.is_board, board.is_board) == ("a", False, True)
    assert included == [bundled_lesson("ridge").steps[at] for at in (2, 0)]
    with pytest.raises(Refusal, match="ridge has no step 99"):
        built({"lesson": "ridge", "steps": [99]})
