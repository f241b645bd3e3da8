"""Translatable messages, stored as a template and values until a front end renders them."""

from collections.abc import Iterator
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from typing import TYPE_CHECKING, SupportsInt

from ghirbal_resources import RESOURCES_DIRECTORY

if TYPE_CHECKING:
    from babel.messages import Catalog

SOURCE_LANGUAGE = "en"


def iter_catalogues(language: str) -> Iterator[Catalog]:
    """Yield the gettext catalogues of `language`; each area of the program has its own file."""
    from babel.messages.pofile import read_po

    for path in sorted((RESOURCES_DIRECTORY / "translations" / language).glob("*.po")):
        with path.open("rb") as stream:
            yield read_po(stream, language, abort_invalid=True)


@cache
def load_translations(language: str) -> NullTranslations:
    """Compile the catalogues of `language` in memory, so that no build step is needed."""
    if language == SOURCE_LANGUAGE:
        return NullTranslations()
    from babel.messages import Catalog
    from babel.messages.mofile import write_mo

    merged = Catalog(language, fuzzy=False)
    for catalogue in iter_catalogues(language):
        for entry in catalogue:
            if entry.id:
                merged[entry.id] = entry
    stream = BytesIO()
    write_mo(stream, merged)
    return GNUTranslations(BytesIO(stream.getvalue()))


class Message:
    """A `str.format` template in English, with its values. A value may be another message.

    With a `plural` template, the value `count` selects the grammatical number.
    """

    def __init__(self, template: str, plural: str | None = None, /, **values: object) -> None:
        self.template = template
        self.plural = plural
        self.values = values

    def render_text(self, language: str) -> str:
        values = {
            name: value.render_text(language) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        translations = load_translations(language)
        if self.plural is None:
            return translations.gettext(self.template).format(**values)
        count = self.values["count"]
        assert isinstance(count, SupportsInt)
        return translations.ngettext(self.template, self.plural, int(count)).format(**values)

    def __str__(self) -> str:
        return self.render_text("en")

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))


class GhirbalError(Exception):
    """A failure that the user can act on. Its message is one line that names the cause."""

    def __init__(self, template: str, plural: str | None = None, /, **values: object) -> None:
        super().__init__(template)
        self.message = Message(template, plural, **values)

    def __str__(self) -> str:
        return str(self.message)
