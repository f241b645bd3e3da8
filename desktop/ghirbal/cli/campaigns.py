"""`ghirbal campaigns`"""

from ghirbal.cli import options as o
from ghirbal.cli import selection as s
from ghirbal.cli.terminal import print_result, print_text, show_progress

MAX_PRINTED_CAMPAIGNS = 20
_EXCERPT_LENGTH = 120


def run_command(
    project: o.ProjectArgument,
    topic: s.TopicOption = None,
    platform: s.PlatformOption = None,
    since: s.SinceOption = None,
    before: s.BeforeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """List the messages that were copied or reworded many times. No account is named."""
    from ghirbal_core.exporting.project_masking import build_project_masker
    from ghirbal_core.project.project import Project
    from ghirbal_core.search.campaigns import find_campaigns

    item_filter = s.build_filter(topic=topic, platform=platform, since=since, before=before)
    with Project(project, writable=False) as opened_project:
        item_ids = s.select_item_ids(opened_project, item_filter)
        with show_progress("Grouping copies") as progress_callback:
            campaigns = find_campaigns(opened_project, item_ids, progress_callback)
        items = opened_project.get_items(campaign.representative_id for campaign in campaigns)
        texts = list(
            map(build_project_masker(opened_project).mask_text, (item.text for item in items))
        )
    records = [
        {"text": text, **campaign.to_json()}
        for text, campaign in zip(texts, campaigns, strict=True)
    ]
    if as_json:
        print_result({"campaigns": records}, as_json)
        return
    print_text(f"campaigns: {len(campaigns)}")
    for text, campaign in zip(texts[:MAX_PRINTED_CAMPAIGNS], campaigns, strict=False):
        platforms = ", ".join(
            f"{name or 'unknown'} {count:,}" for name, count in campaign.platform_counts.items()
        )
        record = campaign.to_json()
        period = f"{record['first']} to {record['last']}" if record["first"] else "undated"
        print_text(
            f"{campaign.post_count:>9,} posts; wordings: {campaign.wording_count:,}; {period}; "
            f"platforms: {platforms}"
        )
        excerpt = "".join(
            character if character.isprintable() else " " for character in text[:_EXCERPT_LENGTH]
        )
        print_text(f"{'':>10}{excerpt}")
