"""Saying no before a stream begins."""


class RefusalError(Exception):
    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": code, "message": message}
        self.headers = {"Retry-After": str(retry_after)} if retry_after else {}


def invalid(message: str, status: int = 400) -> RefusalError:
    return RefusalError(status, "invalid_request", message)


def unauthorized(message: str) -> RefusalError:
    refusal = RefusalError(401, "unauthorized", message)
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def forbidden(message: str) -> RefusalError:
    return RefusalError(403, "forbidden", message)


def unavailable(message: str) -> RefusalError:
    return RefusalError(503, "unavailable", message, retry_after=5)
