"""The routes of LanguageTool's protocol, through which editors check their text."""

import asyncio
import re
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from zhupi.errors import InputError
from zhupi.gec.spec import CORRECT
from zhupi.serve import languagetool, openapi
from zhupi.serve.middleware import CHECK
from zhupi.serve.refusals import refusal
from zhupi.serve.service import Service
from zhupi.serve.settings import ServerSettings

_UNESCAPED_FORM = re.compile(r"text=(?P<text>.*)&language=(?P<language>[\w-]+)(?:&username=.*)?", re.DOTALL)


def add_languagetool(app: FastAPI, settings: ServerSettings, service: Service) -> None:
    """Add the routes under /v2 to `app`."""

    @app.post(CHECK, **openapi.OF_CHECK)
    async def check(request: Request) -> Response:
        try:
            document = await asyncio.to_thread(_read_check, request)
        except InputError as error:
            return refusal(400, "invalid_form", str(error))
        if not document.wants_sentence_rules:
            return JSONResponse(await asyncio.to_thread(document.reply, []))
        options = {"textbook_rules": settings.editors_textbook_rules and document.wants_textbook_rules}
        result = await service.result(CORRECT, [document.text], options)
        return JSONResponse(await asyncio.to_thread(document.reply, result.edits))

    @app.get("/v2/languages", summary="The languages, in LanguageTool's protocol")
    async def languages() -> list[dict[str, str]]:
        return languagetool.LANGUAGES

    @app.get("/v2/maxtextlength", include_in_schema=False)
    async def max_text_length() -> Response:
        return PlainTextResponse(str(getattr(settings, CORRECT.name).max_characters))

    # The server keeps nothing of its users', so it answers as a LanguageTool without a database does.
    @app.get("/v2/words", include_in_schema=False)
    async def words() -> dict[str, list[str]]:
        return {"words": []}

    @app.post("/v2/words/add", include_in_schema=False)
    async def add_word() -> dict[str, bool]:
        return {"added": False}

    @app.post("/v2/words/delete", include_in_schema=False)
    async def delete_word() -> dict[str, bool]:
        return {"deleted": False}


def _read_check(request: Request) -> languagetool.Check:
    body = request.scope["zhupi.body"].decode(errors="replace")
    # LibreOffice 7.4 escapes nothing, so `&` would cut its text short, and `%20` would move the marks.
    is_unescaped = "user-agent" not in request.headers and not body.isascii()
    if is_unescaped and (form := _UNESCAPED_FORM.fullmatch(body)):
        return languagetool.Check(form.groupdict())
    return languagetool.Check(dict(request.query_params) | dict(parse_qsl(body, keep_blank_values=True)))
