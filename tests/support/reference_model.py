"""A reference model of one project file: a set of facts, which a merge unites."""

from dataclasses import dataclass, field

EXPERT = "E"


@dataclass(frozen=True, eq=False)
class Vote:
    post: int
    reviewer: str | None
    label: str | None  # None: "can't tell"
    seen_votes: frozenset  # the votes that its file held when it was made
    import_name: str | None = None
    is_ruling: bool = False
    is_confirmation: bool = False

    def overrides(self, other):
        is_same_source = self.is_ruling or self.reviewer == other.reviewer
        return other in self.seen_votes and self.is_ruling == other.is_ruling and is_same_source


@dataclass
class ReferenceProject:
    holdings: set = field(default_factory=set)  # (import name, post)
    votes: set = field(default_factory=set)
    undone: set = field(default_factory=set)  # votes and import names
    erased_posts: set = field(default_factory=set)

    def merge_project(self, other):
        return ReferenceProject(
            self.holdings | other.holdings,
            self.votes | other.votes,
            self.undone | other.undone,
            self.erased_posts | other.erased_posts,
        )

    def select_posts(self, posts, *, is_blind):
        return ReferenceProject(
            {holding for holding in self.holdings if holding[1] in posts},
            {vote for vote in self.votes if vote.post in posts and not is_blind},
            {
                fact
                for fact in self.undone
                if isinstance(fact, str) or (fact.post in posts and not is_blind)
            },
            set(self.erased_posts),
        )

    def get_imported_posts(self):
        return {post for name, post in self.holdings if name not in self.undone} - self.erased_posts

    def get_posts(self):
        decided_posts = {vote.post for vote in self.votes if vote.import_name not in self.undone}
        return (self.get_imported_posts() | decided_posts) - self.erased_posts

    def get_active_votes(self, post, *, only_confirmations=False):
        votes = [
            vote
            for vote in self.votes
            if vote.post == post
            and self.undone.isdisjoint([vote, vote.import_name])
            and (vote.is_confirmation or not only_confirmations)
        ]
        return [vote for vote in votes if not any(other.overrides(vote) for other in votes)]

    def get_label(self, post):
        """Return the label of `post`, "disputed" if an expert must decide, or None."""
        votes = self.get_active_votes(post)
        rulings = [vote for vote in votes if vote.is_ruling]
        labels = {vote.label for vote in rulings or [v for v in votes if v.reviewer] or votes}
        return "disputed" if len(labels) > 1 or None in labels else next(iter(labels), None)

    def get_state(self):
        """Return each post's label, and whether that label is confirmed."""
        state = {}
        for post in self.get_posts():
            label = self.get_label(post)
            confirmations = self.get_active_votes(post, only_confirmations=True)
            state[post] = (label, any(vote.label == label for vote in confirmations))
        return state

    def add_import(self, name, labels_by_post, reviewer):
        seen_votes = frozenset(self.votes)
        for post, label in labels_by_post.items():
            self.holdings.add((name, post))
            if label:
                self.votes.add(Vote(post, reviewer, label, seen_votes, name))

    def add_vote(self, post, reviewer, label, *, is_confirmation=False):
        has_other_votes = any(
            vote.is_ruling or vote.reviewer not in (None, reviewer)
            for vote in self.get_active_votes(post)
        )
        is_ruling = reviewer == EXPERT and label is not None and has_other_votes
        vote = Vote(post, reviewer, label, frozenset(self.votes), None, is_ruling, is_confirmation)
        self.votes.add(vote)
        return vote
