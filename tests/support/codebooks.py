"""A small codebook, and functions that revise one."""

from dataclasses import replace

from ghirbal_core.domain.codebook import Codebook, Option
from ghirbal_core.domain.codebook_format import parse_codebook_toml

CODEBOOK_TOML = """
[[question]]
id = "label"
options = [
  { id = "normal" },
  { id = "insult", flagged = true, signal = "insult" },
  { id = "hatred", flagged = true, signal = "hate" },
  { id = "incitement", flagged = true, signal = "threat" },
]

[[question]]
id = "targets"
multiple = true
condition = "flagged"
options = [{ id = "refugees", keywords = ["لاجئ", "نازح"] }, { id = "women" }, { id = "other" }]

[[question]]
id = "tone"
condition = "flagged"
options = ["serious", "joking"]
"""
CODEBOOK = parse_codebook_toml(CODEBOOK_TOML)


def _replace_options(codebook, question_id, build_options):
    return Codebook(
        tuple(
            replace(question, options=tuple(build_options(question.options)))
            if question.id == question_id
            else question
            for question in codebook.questions
        )
    )


def add_option(codebook, question_id, option_id, **fields):
    new_option = Option(option_id, **fields)
    return _replace_options(codebook, question_id, lambda options: (*options, new_option))


def update_option(codebook, question_id, option_id, **fields):
    return _replace_options(
        codebook,
        question_id,
        lambda options: (
            replace(option, **fields) if option.id == option_id else option for option in options
        ),
    )
