"""The application, and the server that runs it."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from importlib.metadata import metadata
from typing import Any

import uvicorn
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from app.api import limits, openapi, routes
from app.api.access import Access
from app.api.middleware import RequestMiddleware
from app.api.problems import ERRORS, handle_error
from app.api.routing import require_guarded
from app.capabilities import CAPABILITIES
from app.errors import InvalidSettings
from app.service.logs import logging_config
from app.service.metrics import SHARED_FOLDER
from app.service.models import load_bundles
from app.service.service import Service
from app.settings import Settings, read_settings
from app.store.database import Database
from app.store.migrate import migrate
from app.web.assets import STATIC


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or read_settings()
    settings.require_keys_off_loopback()
    access = Access(settings.keys(), settings.max_requests)
    service = Service(
        settings,
        parts=[kind for capability in CAPABILITIES for kind in capability.parts],
        components=[kind for capability in CAPABILITIES for kind in capability.components],
    )

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with service.running():
            require_guarded(app)
            _tune_interpreter()
            yield

    package = metadata("counterflow")
    app = FastAPIOffline(
        title="counterflow",
        summary=package["Summary"],
        version=package["Version"],
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys(ERRORS, handle_error),
        telemetry={"tracing": False, "metrics": False, "logs": False},  # Its spans would hold case ids.
    )
    app.state.service, app.state.access, app.state.capabilities = service, access, CAPABILITIES
    for router in (*(capability.router for capability in CAPABILITIES), routes.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.openapi = lambda: openapi.describe(app, service.models, CAPABILITIES)  # type: ignore[method-assign]
    app.add_middleware(RequestMiddleware, access=access, metrics=service.metrics)
    if origins := settings.origins():
        app.add_middleware(  # Outermost, so that a page can read every refusal too.
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["X-Request-Id", "Retry-After", "Idempotent-Replayed"],
        )
    return app


def create_worker() -> FastAPI:
    """One of several workers. It ends with its parent, or it would keep the port from the next server."""
    threading.Thread(target=_stop_after_parent, daemon=True).start()
    return create_app()


def _stop_after_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _tune_interpreter() -> None:
    """With fewer collections, /predict serves 27% more requests and /predict/batch 55% more traces."""
    gc.freeze()  # Collections that walked the loaded modules would show in the slowest requests.
    gc.set_threshold(50_000)  # A batch makes many objects and no cycles.
    sys.setswitchinterval(0.0005)  # The event loop waits this long for a thread that works on a batch.


def serve(settings: Settings) -> None:
    """Run until a signal; then answer the requests in progress, and return."""
    require_address(settings)
    # uvicorn raises the signal again once it has drained.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    options: dict[str, Any] = {
        "host": settings.host,
        "port": settings.port,
        "log_config": logging_config(settings.log_level),
        "access_log": False,
        "root_path": settings.root_path,
        # Anyone may set X-Forwarded-*: the scheme shapes only their own redirect, and the address is unused.
        "forwarded_allow_ips": "*",
        "server_header": False,
        "ws": "none",
        "loop": "asyncio:SelectorEventLoop" if sys.platform == "win32" else "auto",  # psycopg needs it there
        "timeout_keep_alive": 75,  # Longer than a proxy's, so that the proxy closes an idle connection first.
        "timeout_graceful_shutdown": limits.BUDGET_MS // 1000 + 5,
    }
    if settings.workers == 1:
        uvicorn.run(create_app(settings), workers=1, **options)
        return
    _require_servable(settings)
    with tempfile.TemporaryDirectory(prefix="counterflow-metrics-") as shared:
        os.environ.update(settings.environment(), **{SHARED_FOLDER: shared})
        uvicorn.run(
            "app.main:create_worker",
            factory=True,
            workers=settings.workers,
            timeout_worker_healthcheck=60,
            **options,
        )


def require_address(settings: Settings) -> None:
    """uvicorn would find it taken only once the models are loaded, and say so in the middle of its log."""
    settings.require_keys_off_loopback()
    host, port = settings.host, settings.port
    try:
        family, *_, address = socket.getaddrinfo(host, port)[0]
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise InvalidSettings(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def _require_servable(settings: Settings) -> None:
    """Say once, here, what every worker would otherwise fail on."""
    load_bundles(settings.models)
    with closing(Database(settings.database_url)) as database:
        migrate(database)
