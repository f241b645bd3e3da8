import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghirbal.window.screens.trends.pdf_renderer import render_pdf
from ghirbal_core.annotation.labelling import LabelWriter
from ghirbal_core.domain.rows import InputRow, ItemMetadata
from ghirbal_core.evaluation import model_quality
from ghirbal_core.importing.importer import import_rows
from ghirbal_core.report.anonymisation import build_anonymiser
from ghirbal_core.report.charts import compute_share_ticks
from ghirbal_core.report.document import HeadingBlock, ParagraphBlock, ReportDocument, TableBlock
from ghirbal_core.report.html_renderer import render_html
from ghirbal_core.report.sections import build_report
from ghirbal_core.trends.analysis import analyse_trends
from ghirbal_models.metrics.intervals import ConfidenceInterval
from support.streams import NEW_WORD, generate_text, generate_weeks, import_weeks, stub_scores

MARKUP = '<script>alert(1)</script><img src="a.png">'
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")


class ParsedReportPage(HTMLParser):
    def __init__(self, document):
        super().__init__()
        self.tags, self.attributes, self.text_nodes = [], {}, []
        self.feed(render_html(document))
        self.text = " ".join(self.text_nodes)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes = dict(attrs) | self.attributes

    def handle_data(self, data):
        if self.tags[-1:] != ["style"]:
            self.text_nodes.append(data)


@pytest.fixture
def report_trends(project):
    """A rising word, and a theme whose example names accounts and holds markup."""
    rng, stream = random.Random(0), generate_weeks(0, 10, 50, word=NEW_WORD, start=8, rate=12)
    import_weeks(project, stream)
    text_template = f"خبز فرن @first_one {{}} Baker77 {MARKUP} https://x.com/third_one/status/1"
    rows = [
        InputRow(text_template.format(generate_text(rng)), details=ItemMetadata(author="baker77"))
    ]
    import_rows(project, "fourth_one.csv", rows)
    stub_scores(project, lambda item: "uncertain" if item.id % 2 else "flagged")
    trends = analyse_trends(project)
    theme = replace(trends.themes[0], words=("خبز", "Baker77"), examples=(rows[0].text,))
    return replace(trends, themes=(theme,))


def test_the_appendix_has_properties_agreement_and_quality(project, report_trends, monkeypatch):
    project.update_config(experts=("Huda",))
    for reviewer in ("Rana", "Omar"):
        LabelWriter(project, reviewer).label_items(range(1, 21), "hate")
        LabelWriter(project, reviewer).label_items(range(21, 41), "normal")
    shares = [ConfidenceInterval(share, share - 0.1, share + 0.1) for share in (0.7, 0.6, 0.8)]
    metrics = model_quality.ModelQuality(120, False, *shares, np.eye(2), None)
    monkeypatch.setattr(model_quality, "compute_model_quality", lambda _: metrics)
    page = ParsedReportPage(build_report(project, report_trends, "en"))
    for words in ("501", NEW_WORD, "6 Jan 2025", "FIRMTH", "1.00", "70.0% (60.0% to 80.0%)"):
        assert words in page.text
    assert not re.search("Rana|Omar|Huda", page.text)


@pytest.mark.parametrize("language", ["en", "ar"])
def test_a_report_names_no_account_and_keeps_markup_as_text(language, project, report_trends):
    document = build_report(project, report_trends, language, quoted_items=project.get_items([501]))
    page = ParsedReportPage(document)
    assert not re.search("(first|third|fourth)_one|baker77|@", page.text, re.IGNORECASE)
    assert MARKUP in page.text
    assert not {"script", "img", "a", "link"} & set(page.tags)
    assert not {"src", "href"} & set(page.attributes)


def test_a_report_quotes_no_post_unasked(project, report_trends):
    text = ParsedReportPage(build_report(project, report_trends, "en")).text
    assert not any(item.text[:30] in text for item in project.get_items(project.index.ids))
    assert "script" not in text


@pytest.mark.parametrize(
    "word", ["شرموطة", "يا_شراميط#", "والعرصات", "ش.ر.م.و.ط", "شرمووووطه", "Sharmouta", "خرا،"]
)
def test_an_obscene_word_is_shown_only_on_request(word, project):
    text = f"قبل {word} بعد"
    assert build_anonymiser(project, "en")(text) == "قبل [obscenity] بعد"
    assert build_anonymiser(project, "en", shows_obscene_words=True)(text) == text


def test_ordinary_words_that_resemble_obscene_ones_are_kept(project):
    text = "كسر كسب فاكس المكسيك زبون زبدة خراب إيران الإيراني تكنيك يخول لبنان معركة بنية اللاجئين"
    assert build_anonymiser(project, "en")(text) == text


def test_an_arabic_report_is_right_to_left_and_has_no_english(project, report_trends):
    page = ParsedReportPage(build_report(project, replace(report_trends, themes=()), "ar"))
    assert (page.attributes["dir"], page.attributes["lang"]) == ("rtl", "ar")
    names = {
        "FIRM",
        "FIRMTH",
        *re.findall("[A-Za-z]+", project.config.time_zone),
        project.path.stem,
        *project.get_model().pack.name.split(),
    }
    assert set(re.findall("[A-Za-z]{2,}", page.text)) <= names


@pytest.mark.parametrize(
    "named",
    [
        *(
            "@someone",
            "＠someone",
            "@\u200fsomeone",
            "@ someone",
            "@سمير",
            "@someone@social.example",
        ),
        *("RT some_one:", "someone@example.org", "tiktok.com/someone", "https://t.me/someone"),
        *("SomeAuthor", "#someauthor", "سمير الحلو", "0790000222", "+٩٦١ ٧٠ ٠٠٠ ١١١"),
    ],
)
def test_an_account_is_hidden_however_it_is_named(named, project):
    authors = ["@someauthor", "سمير الحلو"]
    import_rows(
        project,
        "a",
        [InputRow(f"نص {name}", details=ItemMetadata(author=name)) for name in authors],
    )
    anonymised_text = build_anonymiser(project, "en")(f"قبل {named} بعد")
    assert re.fullmatch(r"قبل (RT |#)?\[(account|link|number)]:? بعد", anonymised_text)


@given(st.floats(0, 1))
def test_an_axis_reaches_its_highest_share_in_a_few_round_steps(highest):
    ticks = compute_share_ticks(highest)
    assert ticks[-1][0] >= highest - 1e-9
    assert 2 < len(ticks) <= 7


def extract_pdf_pages(content):
    process = subprocess.run(
        ["pdftotext", "-", "-"], input=content, capture_output=True, check=True
    )
    return process.stdout.decode().split("\f")[:-1]


@needs_poppler
def test_the_words_of_a_pdf_are_extracted_without_ligatures(qapp):
    document = ReportDocument("Title", "en", [ParagraphBlock("confirmed and flagged")])
    assert "confirmed and flagged" in extract_pdf_pages(render_pdf(document))[0]


@needs_poppler
def test_a_pdf_loses_nothing_between_pages_and_orphans_no_heading(qapp):
    blocks = [
        block
        for index in range(40)
        for block in (HeadingBlock(f"Heading{index}"), ParagraphBlock(f"Text{index} {MARKUP}"))
    ]
    long_table = TableBlock(["Head"], [[f"Row{index}"] for index in range(80)])
    pages = extract_pdf_pages(render_pdf(ReportDocument("Title", "en", [*blocks, long_table])))
    assert len(pages) > 3
    for page in pages:
        assert re.findall(r"Heading(\d+)", page) == re.findall(r"Text(\d+)", page)
    assert "".join(pages).count("<script>") == 40
    assert len(set(re.findall(r"Row\d+", "".join(pages)))) == 80


@needs_poppler
def test_a_table_shares_its_page_with_its_heading_and_caption(qapp):
    blocks = [
        block
        for index in range(12)
        for block in (
            HeadingBlock(f"Heading{index}"),
            ParagraphBlock("Introduction", keep_with_next=True),
            TableBlock(["Head"], [[f"Row{index}"]] * (index + 2), f"Caption{index}"),
        )
    ]
    pages = extract_pdf_pages(render_pdf(ReportDocument("Title", "en", blocks)))
    assert len(pages) > 3
    for page in pages:
        headings, rows, captions = (
            set(re.findall(rf"{name}(\d+)", page)) for name in ("Heading", "Row", "Caption")
        )
        assert headings == rows == captions


@needs_poppler
def test_the_command_writes_a_pdf_with_no_display(project, tmp_path):
    import_weeks(project, generate_weeks(0, 3, 5))
    display_variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {
        name: value for name, value in os.environ.items() if name not in display_variables
    }
    command = [sys.executable, "-m", "ghirbal", "report", project.path, "-o", tmp_path / "r.pdf"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert "Model quality" in "".join(extract_pdf_pages((tmp_path / "r.pdf").read_bytes()))


def test_the_command_reports_on_an_empty_project_and_refuses_other_suffixes(project, run_cli):
    output = project.path.with_suffix(".html")
    assert run_cli("report", project.path, "-o", output, "--language", "ar")["items"] == 0
    assert "تقرير غربال" in output.read_text("utf-8")
    assert ".pdf" in run_cli("report", project.path, "-o", project.path, expect_error=True)


def test_the_workbook_replaces_an_earlier_one_but_not_a_users_file(project, run_cli, tmp_path):
    arguments = ("report", project.path, "-o", tmp_path / "r.html")
    workbook_path = tmp_path / "r-figures.xlsx"
    assert [run_cli(*arguments)["workbook"] for _ in range(2)] == [str(workbook_path)] * 2
    workbook_path.write_text("notes")
    assert "r-figures.xlsx" in run_cli(*arguments, expect_error=True)
    assert workbook_path.read_text() == "notes"


def test_the_command_quotes_chosen_posts_within_its_dates(project, run_cli, tmp_path):
    import_weeks(project, generate_weeks(0, 2, 5))
    LabelWriter(project, "Rana").label_items([1, 6], "hate")
    first, second, sixth = project.get_items([1, 2, 6])
    arguments = (
        "report",
        project.path,
        "-o",
        tmp_path / "r.html",
        "--since",
        "2025-01-12",
        "--quote",
    )
    assert run_cli(*arguments, sixth.source_id)["items"] == 5
    assert sixth.text in (tmp_path / "r.html").read_text("utf-8")
    assert "dates" in run_cli(*arguments, first.source_id, expect_error=True)
    assert "flagged label" in run_cli(*arguments, second.source_id, expect_error=True)
