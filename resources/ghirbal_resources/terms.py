"""Display names of the built-in labels, signals, targets, queues, statuses and ensemble members."""

from ghirbal_resources.messages import Message

TERMS = {
    "normal": Message("Normal"),
    "abusive": Message("Abusive"),
    "hate": Message("Hate"),
    "insult": Message("Insult"),
    "threat": Message("Threat"),
    "religion": Message("Religion"),
    "sect": Message("Sect"),
    "ethnicity": Message("Ethnicity"),
    "nationality": Message("Nationality"),
    "women": Message("Women"),
    "other": Message("Other"),
    "flagged": Message("Flagged"),
    "uncertain": Message("Uncertain"),
    "cleared": Message("Cleared"),
    "unscored": Message("Unscored"),
    "undecided": Message("Undecided"),
    "labelled": Message("Labelled"),
    "skipped": Message("Skipped"),
    "unsure": Message("Can’t tell"),
    "disputed": Message("Disputed"),
    "lexical": Message("Lexical"),
    "word list": Message("Word list"),
    "vote": Message("Vote"),
    "bilstm": Message("BiLSTM"),
    "encoder": Message("Encoder"),
}
