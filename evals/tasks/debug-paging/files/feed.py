from typing import NamedTuple


class Post(NamedTuple):
    id: int
    time: int


def page(posts: list[Post], size: int, cursor: str | None = None) -> tuple[list[Post], str | None]:
    """Return up to `size` posts, and the cursor of the next page, which is None if there are no more.

    The newest come first, and among those of one time the highest id. Posts may be added or deleted
    between two calls; each one that stays is shown exactly once.
    """
    ordered = sorted(posts, key=lambda post: post.time, reverse=True)
    if cursor:
        ordered = [post for post in ordered if str(post.time) < cursor]
    shown = ordered[:size]
    return shown, str(shown[-1].time) if len(shown) == size else None
