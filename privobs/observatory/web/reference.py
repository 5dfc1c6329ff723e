"""The API's description and Swagger UI. They hold no data, so they need no log-in."""

from fastapi import Response
from fastapi.responses import JSONResponse

from privobs.observatory.serving.context import Call
from privobs.observatory.serving.routing import page_router
from privobs.observatory.web.rendering import page

public = page_router(None)


@public.get("/api/openapi.json")
def description(call: Call) -> Response:
    return JSONResponse(call.request.app.openapi())


@public.get("/docs")
def swagger(call: Call) -> Response:
    return page(call, "swagger", {})
