"""The API's errors."""

from compare.api.raw import Json

# For each status: the error's type, and its usual message.
ERRORS = {
    400: ("invalid_request_error", "The request is not valid."),
    401: ("authentication_error", "invalid x-api-key"),
    402: ("billing_error", "There is a problem with your billing."),
    403: ("permission_error", "This key may not use this resource."),
    404: ("not_found_error", "Not found"),
    413: ("request_too_large", "Request exceeds the maximum allowed number of bytes."),
    429: ("rate_limit_error", "This request would exceed your rate limit."),
    504: ("timeout_error", "The request timed out."),
    529: ("overloaded_error", "Overloaded"),
}
PASSING = (408, 409, 429)
REQUEST_ID = "req_gateway"
SERVER_ERROR = ("api_error", "Internal server error")
THREAD_UNSUPPORTED = "thread_unsupported_request"


class ApiError(Exception):
    """An error that the gateway answers with, as the API would."""

    def __init__(self, status: int, message: str | None = None, **more: object) -> None:
        kind, usual_message = ERRORS.get(status, SERVER_ERROR)
        self.status = status
        self.error: Json = {"type": kind, "message": message or usual_message, **more}
        self.body: Json = {"type": "error", "error": self.error, "request_id": REQUEST_ID}

    @property
    def may_pass(self) -> bool:
        """If not, the API tells clients so, with the header `x-should-retry: false`."""
        return self.status >= 500 or self.status in PASSING
