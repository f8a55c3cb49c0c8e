"""Keeping users' text out of the logs, and a private server off the network."""

import ipaddress
import logging
import traceback

import ray

log = logging.getLogger("ray.serve")


def log_without_text(error: BaseException) -> None:
    """An exception's message may quote a user's text."""
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))


def keep_on_loopback() -> None:
    """Each replica opens a gRPC port on every interface once it is built. On a private Ray, narrow that."""
    from ray.serve._private import replica

    address = ray.util.get_node_ip_address()
    if ipaddress.ip_address(address).is_loopback and (
        add := getattr(replica, "add_port_to_grpc_server", None)
    ):
        host = f"[{address}]" if ":" in address else address
        replica.add_port_to_grpc_server = lambda server, wanted: add(server, wanted.replace("[::]", host))
