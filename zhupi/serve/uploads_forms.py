"""What `/v1/review` and `/v1/gloss` take: their forms, and the uploaded files as temporary copies."""

import shutil
from collections import Counter
from pathlib import Path, PurePosixPath
from typing import IO, Annotated, Any, Literal, NamedTuple

from fastapi import Request
from pydantic import Field, Json, ValidationError, WithJsonSchema
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from zhupi.chinese.hsk import DEFAULT_STANDARD, Standard
from zhupi.complexity.records import VarietyChoice
from zhupi.formats.packed import compression_of
from zhupi.formats.values import without_bad_bytes
from zhupi.serve.refusals import Refused
from zhupi.settings import Settings
from zhupi.teaching.finding import fit_name
from zhupi.teaching.gloss.changes import Change
from zhupi.teaching.gloss.handout import Language
from zhupi.teaching.review.settings import ABOUT_ENCODING, ReviewChoices

MEDIA_TYPES = {
    "zip": "application/zip",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "csv": "text/csv; charset=utf-8",
}
MAX_LIST_BYTES = 1 << 20
_MAX_FIELDS = 20
_LONGEST_EXTENSION = 16


def invalid(field: str, why: object) -> Refused:
    """Return the refusal of a form whose `field` cannot be used."""
    return Refused(422, "invalid_field", f"{field}: {why}", field=without_bad_bytes(field))


class GlossForm(Settings):
    """The options of `/v1/gloss`, named like the flags of `zhupi gloss`."""

    level: int = Field(ge=1, le=9, description="The HSK level whose words the class knows.")
    format: Literal["html", "docx", "csv"] = "html"
    standard: Standard = DEFAULT_STANDARD
    variety: VarietyChoice = "auto"
    language: Language = Field(default="en", description="That of the headings and notes.")
    # A form's field is a string, and its own schema would refer to definitions that /openapi.json lacks.
    changes: Annotated[Json[dict[str, Change]] | None, WithJsonSchema({"type": "string"})] = Field(
        default=None,
        description="JSON: a new `reading`, `meaning` or `easier`, or `removed`, by an entry's `key`.",
    )
    encoding: str | None = Field(default=None, description=ABOUT_ENCODING)


class MarkForm(ReviewChoices):
    """The options of `/v1/marking/essays`."""

    afresh: bool = False
    """Whether a DOCX that holds a review is marked like any other."""


class HandBackForm(ReviewChoices):
    """The options of `/v1/marking/files`."""

    format: Literal["summary", "html", "docx", "zip"]


class Upload(NamedTuple):
    """A request's options, its files, and its list of words as typed text or as a file."""

    options: Any
    files: list[UploadFile]
    words: str | UploadFile


def schema_of(form: type[Settings], list_field: str, about_list: str) -> dict[str, Any]:
    """Return the JSON schema of a form with these options, its files and its list of words."""
    schema = form.model_json_schema()
    files = {"type": "array", "minItems": 1, "items": {"type": "string", "format": "binary"}}
    schema["properties"] = {
        "files": files | {"description": ".docx, .txt or .md files. A name may begin with a folder."},
        list_field: {"type": "string", "description": f"{about_list}, one a line, as text or as a file."},
        **schema["properties"],
    }
    return schema | {"required": ["files", *schema.get("required", ())]}


async def read_upload(request: Request, form: type[Settings], list_field: str, max_files: int) -> Upload:
    """Parse the multipart body of `request`. Raises `Refused` if it is no such form, or is over a limit."""
    too_many = Refused(
        413,
        "too_many_files",
        f"files: over the limit of {max_files} (max_upload_files); send fewer",
        limit=max_files,
    )
    try:
        # The list of words may be one more file.
        parts = await request.form(
            max_files=max_files + 1, max_fields=_MAX_FIELDS, max_part_size=MAX_LIST_BYTES
        )
    except (HTTPException, ValueError, LookupError) as error:
        if (why := getattr(error, "detail", "it cannot be parsed")).startswith("Too many files"):
            raise too_many from None
        raise invalid("body", f"not a usable multipart form ({why})") from None
    files = [file for file in parts.getlist("files") if isinstance(file, UploadFile)]
    if not files or len(files) < len(parts.getlist("files")):
        raise invalid(
            "files", "send each document as a file of a multipart form, as `curl -F files=@a.docx` does"
        )
    if len(files) > max_files:
        raise too_many
    fields = {name: value for name, value in parts.items() if name not in ("files", list_field)}
    try:
        return Upload(form.model_validate(fields), files, parts.get(list_field, ""))
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        field = str(problem["loc"][0]) if problem["loc"] else "body"
        raise invalid(field, problem["msg"].removeprefix("Value error, ")) from None


def store_files(files: list[UploadFile], folder: Path) -> dict[Path, Path]:
    """Copy the `files` into `folder`, and return the name that each was sent under, by its copy's path.

    A copy keeps its name and that of its folder, from which an essay gets its own. Files of one name that
    were sent without a folder are numbered instead.
    """
    stored = {}
    seen = Counter[str]()
    for index, file in enumerate(files):
        sent = PurePosixPath(without_bad_bytes(file.filename or "").replace("\\", "/"))
        seen[sent.name] += 1
        parent = fit_name(sent.parent.name) if sent.parent.name else str(seen[sent.name])
        extension = f".{fit_name(sent.suffix[:_LONGEST_EXTENSION])}" if sent.suffix else ""
        copy = _copied(file.file, folder / str(index) / parent / (fit_name(sent.stem) + extension))
        stored[copy] = Path(sent)
    return stored


def store_list(file: UploadFile, field: str, folder: Path) -> Path:
    """Copy the list of words in `field` into `folder`. Raises `Refused` if it is too large, or packed."""
    if (file.size or 0) > MAX_LIST_BYTES or compression_of(file.file.read(16)):
        raise invalid(field, f"give an unpacked file of at most {MAX_LIST_BYTES:,} bytes")
    (copy,) = store_files([file], folder / field)
    return copy


def _copied(source: IO[bytes], path: Path) -> Path:
    path.parent.mkdir(parents=True)
    with source, path.open("wb") as target:
        source.seek(0)
        shutil.copyfileobj(source, target)
    return path
