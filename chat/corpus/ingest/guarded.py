"""HTTP clients that connect only to the addresses that `network` allows, wherever a redirect leads."""

import contextlib
import socket

import httpx
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from chat.corpus import network


class Transport(httpx.HTTPTransport):
    """For the crawler."""

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        try:
            *others, last = network.public_addresses(host)
        except OSError as error:
            raise httpx.ConnectError(str(error)) from None
        for address in others:
            with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return super().handle_request(_sent_to(address, host, request))
        return super().handle_request(_sent_to(last, host, request))


def _sent_to(address: str, host: str, request: httpx.Request) -> httpx.Request:
    """The `Host` header and the certificate still go by the name."""
    url, extensions = request.url.copy_with(host=address), {**request.extensions, "sni_hostname": host}
    return httpx.Request(request.method, url, headers=request.headers, extensions=extensions)


class _Connection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        *others, last = network.public_addresses(self.host)
        for address in others:
            with contextlib.suppress(OSError):
                return socket.create_connection((address, self.port), self.timeout)
        return socket.create_connection((last, self.port), self.timeout)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Connection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _SecureConnection


def pool_manager(timeout: float) -> urllib3.PoolManager:
    """For git."""
    manager = urllib3.PoolManager(timeout=timeout, headers={"User-Agent": "git/AskAI"})
    manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
    return manager
