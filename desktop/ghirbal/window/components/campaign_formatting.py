"""Formats platforms and campaigns for display."""

from ghirbal.window.toolkit.localisation import format_timestamp, join_isolated, tr, translate_term
from ghirbal_core.search.campaigns import Campaign


def format_platform(platform: str) -> str:
    return translate_term(platform) if platform else tr("Unknown platform")


def format_campaign_period(campaign: Campaign) -> str:
    if campaign.first_time is None or campaign.last_time is None:
        return ""
    first_day, last_day = (
        format_timestamp(seconds, with_time=False)
        for seconds in (campaign.first_time, campaign.last_time)
    )
    return (
        first_day
        if first_day == last_day
        else tr("{first} to {last}", first=first_day, last=last_day)
    )


def format_campaign_platforms(campaign: Campaign) -> str:
    """Return the post count of each platform, or "" if no post's platform is known."""
    if not any(campaign.platform_counts):
        return ""
    return join_isolated(
        *(
            tr("{platform}: {count:,}", platform=format_platform(platform), count=count).replace(
                " ", "\xa0"
            )
            for platform, count in campaign.platform_counts.items()
        )
    )


def format_campaign_summary(campaign: Campaign) -> str:
    peak_text = tr("{count:,} within one hour", count=campaign.peak_hour_count)
    return join_isolated(
        tr(
            "A campaign of {count:,} post",
            "A campaign of {count:,} posts",
            count=campaign.post_count,
        ),
        peak_text if campaign.is_fast_growing else "",
        format_campaign_period(campaign),
        format_campaign_platforms(campaign),
    )
