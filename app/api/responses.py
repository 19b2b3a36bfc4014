"""The response of every route that answers JSON."""

from fastapi import Response

from app.service.serialise import to_json


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        """Text is JSON already."""
        return (content if isinstance(content, str) else to_json(content)).encode()
