"""What a review by 0.2.0 did not record of an essay."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

_AUTHOR = "zhupi"
_TO_THE_SECOND = len("2026-01-31T12:00:00")


def older_than_review(comments: Iterable[Any], parts: Iterable[Any]) -> list[tuple[str, str]]:
    """Returns the earlier comments in a review by version 0.2, which kept no list of them.

    That version dated its marks in UTC, while Word dates a person's comments by the local clock.
    """
    comments = list(comments)
    dates = [comment.date for comment in comments if comment.author == _AUTHOR]
    for part in parts:
        dates += part.xpath("//*[@*[local-name()='author']=$name]/@*[local-name()='date']", name=_AUTHOR)
    try:
        reviewed = datetime.fromisoformat(max(dates)[:_TO_THE_SECOND] + "Z").astimezone().isoformat()
    except (ValueError, OverflowError):
        return []
    return [
        (comment.author, comment.text)
        for comment in comments
        if comment.author != _AUTHOR and "" < comment.date[:_TO_THE_SECOND] <= reviewed[:_TO_THE_SECOND]
    ]
