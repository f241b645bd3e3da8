"""Reading and writing a codebook's TOML file."""

from collections.abc import Iterable
from pathlib import Path

from ghirbal_core.domain.codebook import Codebook
from ghirbal_core.domain.codebook_format import format_codebook_toml, parse_codebook_toml
from ghirbal_core.formats.writers.output_paths import validate_output_path
from ghirbal_core.utils.io_errors import translate_os_errors
from ghirbal_models.utils.atomic_write import write_atomically
from ghirbal_resources.messages import GhirbalError

MAX_FILE_SIZE = 5_000_000


def read_codebook_file(path: Path) -> Codebook:
    """Parse the file at `path`. The caller validates the result, alone or as a revision."""
    if not path.is_file():
        raise GhirbalError("There is no codebook file at {path}.", path=path)
    with translate_os_errors(path):
        if path.stat().st_size > MAX_FILE_SIZE or path.suffix.lower() == ".ghirbal":
            raise GhirbalError("{path} is not a TOML codebook of up to 5 MB.", path=path)
        data = path.read_bytes()
    try:
        is_utf16 = data.startswith((b"\xff\xfe", b"\xfe\xff"))
        return parse_codebook_toml(data.decode("utf-16" if is_utf16 else "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise GhirbalError("The codebook {path} must be saved as UTF-8.", path=path) from error
    except GhirbalError as error:
        raise GhirbalError(
            "The codebook {path} cannot be used. {reason}", path=path, reason=error.message
        ) from error


def write_codebook_file(
    path: Path, codebook: Codebook, input_paths: Iterable[Path] = (), *, overwrite: bool = False
) -> None:
    validate_output_path(path, input_paths, overwrite=overwrite)
    with translate_os_errors(path), write_atomically(path) as temporary_path:
        temporary_path.write_text(format_codebook_toml(codebook), encoding="utf-8", newline="\n")
