"""A JSON POST to an http(s) URL. Its `text` is what Slack's incoming webhooks and their imitators show."""

import base64
import html
import json
import math
import ssl
import string
import time
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote_to_bytes, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from runtop.model.formatting import inert
from runtop.model.options import UsageError
from runtop.notify.destination import DeliveryError
from runtop.notify.message import Message


class Webhook:
    is_read_by_people = True

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            _ = parts.port, (parts.hostname or "").encode("idna")
        except ValueError:
            raise UsageError("--notify: the URL's host or port is not valid") from None
        if not parts.hostname:
            raise UsageError("--notify: the URL has no host")
        credentials, _, host = parts.netloc.rpartition("@")
        self.label = inert(f"{parts.scheme}://{host}")
        path, query = (
            quote(each, string.punctuation, errors="replace") for each in (parts.path, parts.query)
        )
        self._url = parts._replace(netloc=host, path=path, query=query, fragment="").geturl()
        self._headers = {"Content-Type": "application/json", "User-Agent": "runtop"}
        if credentials:
            login = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
            self._headers["Authorization"] = f"Basic {base64.b64encode(login).decode()}"

    def deliver(self, message: Message, timeout: float) -> None:
        text = html.escape(f"{message.title}\n{message.body}", quote=False)
        body = json.dumps({**message.as_json(), "text": text}).encode()
        try:
            build_opener(_NoRedirects).open(Request(self._url, body, self._headers), timeout=timeout).close()
        except HTTPError as error:
            error.close()
            passing = error.code in (408, 425, 429) or error.code >= 500
            wait = _seconds_until(error.headers.get("Retry-After", ""))
            raise DeliveryError(f"HTTP {error.code}", retry=passing, retry_after=wait) from None
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            lasting = isinstance(cause, ssl.SSLCertVerificationError)
            raise DeliveryError(_reason_for(cause), retry=not lasting) from None


class _NoRedirects(HTTPRedirectHandler):
    """urllib would follow with a GET, which drops the alert and looks like success."""

    def redirect_request(self, *args: object, **kwargs: object) -> None:
        return None


def _seconds_until(retry_after: str) -> float | None:
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return max(0.0, seconds) if math.isfinite(seconds) else None


def _reason_for(cause: object) -> str:
    if isinstance(cause, TimeoutError):
        return "timed out"
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "its certificate is not trusted"
    if isinstance(cause, ssl.SSLError):
        return "TLS failed"
    return cause.strerror.lower() if isinstance(cause, OSError) and cause.strerror else "no valid answer"
