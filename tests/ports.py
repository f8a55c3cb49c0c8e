import random
import socket
from contextlib import suppress


def free_port():
    """Above the ports of Ray's workers, and below those that Linux might hand to another process."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_768)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
