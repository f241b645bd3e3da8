"""Compares the figures that a director reads with the truth of a simulation."""

import re

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from ghirbal_core.annotation.escalation import EscalationStatus, set_escalation
from ghirbal_core.report.document import ChartBlock, PageBreakBlock, ParagraphBlock, TableBlock
from ghirbal_core.report.pipeline import write_report
from ghirbal_core.report.request import ReportRequest
from support.streams import NEW_WORD
from support.topic_month import (
    CAMPAIGN_SIZE,
    HATRED,
    INCITEMENT,
    INSULT,
    MARCH,
    create_topic_months,
)

INTERVAL = r"([\d.]+)% \(([\d.]+)% to ([\d.]+)%\)"


def test_the_report_matches_the_simulated_truth_and_agrees_with_itself(tmp_path):
    months, documents = create_topic_months(tmp_path / "months.ghirbal", 4000), []
    with months.project as project:
        months.review_top_posts(0.08)
        months.answer_check_queue()
        labels = project.index.label[: len(months.truth)].copy()
        threat_ids = np.flatnonzero((labels == INCITEMENT) & months.is_march)
        set_escalation(project, "Rana", threat_ids[:3], EscalationStatus.REPORTED, "ticket-77")
        write_report(
            project,
            ReportRequest(item_filter=MARCH),
            tmp_path / "r.pdf",
            lambda document: documents.append(document) or b"",
        )
    blocks = documents[0].blocks
    first_page = blocks[: blocks.index(PageBreakBlock())]
    text = " ".join(block.text for block in first_page if isinstance(block, ParagraphBlock))
    text = re.sub("[\u2068\u2069]", "", text)
    is_march, is_flagged = months.is_march, months.truth > 0
    expected_shares = {
        "An estimated": is_flagged[is_march].mean(),
        "It was": is_flagged[~is_march].mean(),
        "Insult,": (months.truth == INSULT)[is_march].mean(),
        "Hatred,": (months.truth == HATRED)[is_march].mean(),
        "Incitement,": (months.truth == INCITEMENT)[is_march].mean(),
        "Refugees,": (is_flagged & months.is_topic)[is_march].mean(),
        "Telegram,": is_flagged[is_march & (months.platforms == "telegram")].mean(),
        "Camps,": is_flagged[is_march & months.is_topic].mean(),
        "“Camps”, the share clearly rose from": is_flagged[~is_march & months.is_topic].mean(),
    }
    shares = {}
    for prefix, expected in expected_shares.items():
        match = re.search(f"{prefix} {INTERVAL}", text, re.IGNORECASE)
        shares[prefix], low, high = map(float, match.groups())
        assert low <= 100 * expected <= high
    label_sum = shares["Insult,"] + shares["Hatred,"] + shares["Incitement,"]
    assert label_sum == pytest.approx(shares["An estimated"])
    assert "From 1 Mar 2025 to 31 Mar 2025." in text
    assert f"covers {is_march.sum():,} collected posts" in text
    assert f"have confirmed {np.count_nonzero(labels[is_march] > 0)}." in text
    assert sum(isinstance(block, ChartBlock) for block in first_page) == 1

    escalations, campaigns, alerts, *_ = (
        block for block in blocks if isinstance(block, TableBlock)
    )
    assert [int(row[1]) for row in escalations.rows] == [0, 3, 0, 0, len(threat_ids) - 3]
    assert int(campaigns.rows[0][1]) == pytest.approx(CAMPAIGN_SIZE, abs=2)
    assert NEW_WORD in alerts.rows[0][0]
    assert not re.search("ticket-77|Rana", str(blocks))

    rows = (
        CalamineWorkbook.from_path(tmp_path / "r-figures.xlsx")
        .get_sheet_by_name("Estimates", load_merged_cells=False)
        .to_python()
    )
    _, february, march, *_ = rows
    assert (february[1], march[1], march[2]) == ("1–28 Feb 2025", "1–31 Mar 2025", is_march.sum())
    assert round(100 * march[4], 1) == shares["An estimated"]
