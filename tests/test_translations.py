"""Every user-visible message has an Arabic translation with the same placeholders."""

import ast
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from string import Formatter

from ghirbal_resources.messages import Message, iter_catalogues

ROOT = Path(__file__).parents[1]
SOURCE_PATHS = [
    path
    for top in ("desktop", "core", "models", "resources")
    for path in (ROOT / top).rglob("*.py")
]
CLI_DIRECTORY = ROOT / "desktop" / "ghirbal" / "cli"  # the CLI is not translated
TEXT_SETTER_PATTERN = re.compile(
    r"create_(label|button)|show_(toast|error)|request_confirmation"
    r"|Q(Label|PushButton|CheckBox|RadioButton|Action)"
    r"|set(Text|ToolTip|WindowTitle|PlaceholderText|AccessibleName|AccessibleDescription|Title)"
    r"|add(Item|Action|Menu|Tab|Button|_primary_button)"
)


@cache
def parse_nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def get_node_name(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def iter_calls(paths):
    for path in paths:
        for node in parse_nodes(path):
            if isinstance(node, ast.Call) and node.args:
                yield (
                    f"{path.relative_to(ROOT)}:{node.lineno}",
                    get_node_name(node.func),
                    node.args[0],
                )


@cache
def load_entries():
    """Return (English template, Arabic) pairs. A plural entry gives its last, general form."""
    return [
        (entry.id[0], entry.string[-1]) if entry.pluralizable else (entry.id, entry.string)
        for catalogue in iter_catalogues("ar")
        for entry in catalogue
        if entry.id
    ]


@cache
def find_templates():
    constructor_names = {"tr", "Message", "GhirbalError"}
    classes = [
        node
        for path in SOURCE_PATHS
        for node in parse_nodes(path)
        if isinstance(node, ast.ClassDef)
    ]
    for _ in range(3):
        constructor_names |= {
            class_node.name
            for class_node in classes
            if constructor_names & set(map(get_node_name, class_node.bases))
        }
    translated_paths = [path for path in SOURCE_PATHS if not path.is_relative_to(CLI_DIRECTORY)]
    return [
        (location, first_argument)
        for location, name, first_argument in iter_calls(translated_paths)
        if name in constructor_names
    ]


def get_literal_templates():
    return {
        first_argument.value: location
        for location, first_argument in find_templates()
        if isinstance(first_argument, ast.Constant)
    }


def test_every_template_has_an_arabic_translation():
    assert len(get_literal_templates()) > 100
    assert {
        text: location
        for text, location in get_literal_templates().items()
        if text not in dict(load_entries())
    } == {}


def test_no_template_is_built_dynamically():
    dynamic_node_types = (ast.JoinedStr, ast.BinOp, ast.IfExp)
    assert [
        location
        for location, first_argument in find_templates()
        if isinstance(first_argument, dynamic_node_types)
    ] == []


def test_no_widget_is_given_english_directly():
    window_paths = [path for path in SOURCE_PATHS if "window" in path.relative_to(ROOT).parts]
    untranslated = [
        (location, part.value)
        for location, name, first_argument in iter_calls(window_paths)
        if TEXT_SETTER_PATTERN.fullmatch(name)
        for part in (
            first_argument.values if isinstance(first_argument, ast.JoinedStr) else [first_argument]
        )
        if isinstance(part, ast.Constant) and re.search("[A-Za-z]{3}", str(part.value))
    ]
    assert untranslated == []


def test_a_translation_keeps_its_templates_placeholders():
    def get_placeholders(template):
        return {(name, spec) for _, name, spec, _ in Formatter().parse(template) if name}

    assert [
        text
        for text, arabic in load_entries()
        if get_placeholders(text) != get_placeholders(arabic)
    ] == []


def test_no_translation_is_unused_or_conflicting():
    strings = {
        node.value
        for path in SOURCE_PATHS
        for node in parse_nodes(path)
        if isinstance(node, ast.Constant)
    }
    assert {text for text, _ in load_entries()} - strings == set()
    translations = defaultdict(set)
    for text, arabic in load_entries():
        translations[text].add(arabic)
    assert {text: arabic for text, arabic in translations.items() if len(arabic) > 1} == {}


def test_every_plural_entry_has_the_six_arabic_forms():
    entries = [entry for catalogue in iter_catalogues("ar") for entry in catalogue]
    assert {sum(map(bool, entry.string)) for entry in entries if entry.pluralizable} == {6}


def test_the_count_selects_the_plural_form():
    def render_minutes(count, language):
        message = Message("After {count} minute", "After {count} minutes", count=count)
        return message.render_text(language)

    assert [render_minutes(count, "en") for count in (1, 2)] == [
        "After 1 minute",
        "After 2 minutes",
    ]
    expected = ["بعد دقيقة", "بعد دقيقتين", "بعد 5 دقائق", "بعد 45 دقيقة"]
    assert [render_minutes(count, "ar") for count in (1, 2, 5, 45)] == expected
