"""gcp-storage-emulator on loopback, at the port that the argument names."""

import logging
import sys
from http import HTTPStatus

from gcp_storage_emulator import server


def absent(request, response, storage):
    response.status = HTTPStatus.NOT_FOUND
    response.json({"error": {"code": 404, "message": "No such object"}})


if __name__ == "__main__":
    logging.disable()
    # The emulator has no route for a folder's marker, whose name ends in a slash. GCS answers 404.
    server.HANDLERS = (
        (r"/storage/v1/b/[^/]+/o/.*(/|%2F)", {"GET": absent, "DELETE": absent}),
        *server.HANDLERS,
    )
    server.create_server("127.0.0.1", int(sys.argv[1]), in_memory=True).start()
    print("listening", flush=True)  # noqa: T201
