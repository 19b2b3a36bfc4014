"""The service with a few ordinary FastAPI routes and a middleware added, as an integrator might add them."""

from typing import Annotated

from fastapi import Depends, Header
from pydantic import BaseModel
from starlette.middleware.gzip import GZipMiddleware

from app.api.routing import guarded_router, requires
from app.main import create_app

router = guarded_router("Probes")


class Note(BaseModel):
    text: str


async def tenant(x_tenant: Annotated[str, Header()]):
    return x_tenant


@router.post("/probes/{name}/notes", status_code=201)
@requires("score")
async def add_note(name: str, note: Note, tenant: Annotated[str, Depends(tenant)]):
    return {"name": name, "text": note.text, "tenant": tenant}


@router.post("/probes/{case_id}/remarks")
@requires("score")
async def add_remark(case_id: str, note: Note):
    return {}


@router.delete("/probes/{case_id}", status_code=204)
@requires("admin")
def remove(case_id: str):
    pass


@router.get("/probes/broken")
@requires("read")
async def broken():
    raise RuntimeError("a secret")


def app_with_probes():
    app = create_app()
    app.include_router(router)
    app.add_middleware(GZipMiddleware, minimum_size=1)
    return app
