from PySide6.QtGui import QTextLayout

from ghirbal.window.components.review_formatting import format_flagged_labels
from ghirbal.window.toolkit import localisation, theme
from ghirbal_models.task import Task


def lay_out_text(text):
    layout = QTextLayout(text, theme.create_font())
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    return layout, line


def test_an_emoji_has_a_glyph_without_any_system_font(qapp):
    theme.load_fonts()
    layout, _ = lay_out_text("🔪")
    assert all(layout.glyphRuns()[0].glyphIndexes())
    assert "Noto Emoji" in theme.QFontDatabase.families()


def test_joined_label_names_run_right_to_left_in_arabic(qapp):
    task = Task("own", ("fine", "first!", "second?"), ("first!", "second?"))
    localisation.set_language("ar")
    try:
        text = format_flagged_labels(task)
    finally:
        localisation.set_language("en")
    _layout, line = lay_out_text(text)
    first_x, second_x = (line.cursorToX(text.index(word) + 1)[0] for word in ("first", "second"))
    assert first_x > second_x
