"""Prints a pack's description for `pack build` and `pack show`."""

from collections.abc import Iterator, Mapping

from ghirbal.cli.terminal import print_result


def print_pack_description(description: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print_result(description, as_json)
        return
    for line in _format_nested_fields(description):
        # A pack is untrusted input, so control characters are removed.
        print("".join(filter(str.isprintable, line)))


def _format_nested_fields(fields: Mapping[str, object], indent: str = "") -> Iterator[str]:
    for name, value in fields.items():
        heading = f"{indent}{name.replace('_', ' ')}:"
        if isinstance(value, Mapping) and value:
            yield heading
            yield from _format_nested_fields(value, f"{indent}  ")
        elif isinstance(value, list | tuple) and value:
            yield f"{heading} {'; '.join(map(str, value))}"
        elif value or value == 0:
            yield f"{heading} {value}"
