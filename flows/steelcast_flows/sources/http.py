"""The one way to ask a service: paced, bounded in time and size, retried, and without leaks."""

import csv
import logging
import os
import ssl
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote, quote_plus

import httpx
import tenacity

from steelcast_flows.sources.results import Download, Outcome
from steelcast_flows.sources.source import Outage, Wanted, read_each
from steelcast_schemas.notices import Notice, Option, Quoted
from steelcast_schemas.series import ServiceSettings

_CONNECT_ATTEMPTS = 3
_LONGEST_WAIT = 60.0
_LONGEST_QUOTE = 160
_OP_LEGACY_SERVER_CONNECT = 0x4  # named by `ssl` from Python 3.12
_CANNOT_CONNECT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

# httpx logs every URL, and FRED wants its key there.
logging.getLogger("httpx").addFilter(lambda record: "api_key=" not in record.getMessage())


@dataclass(frozen=True)
class Account:
    """A service's name, the variable that holds its key, and where keys are issued."""

    name: str
    variable: str
    sign_up: str

    @property
    def key(self) -> str:
        return os.environ.get(self.variable, "").strip()

    @property
    def remedy(self) -> str:
        return f"Get a free key at {self.sign_up} and put it in the variable {self.variable}."


class Refused(Outage):
    """An answer that asking again would not change."""

    def __init__(self, message: str, status: int, body: bytes) -> None:
        super().__init__(message)
        self.status, self.body = status, body


class _Transient(Exception):
    def __init__(self, what: str, retry_after: float = 0.0, connected: bool = True) -> None:
        super().__init__(what)
        self.retry_after, self.connected = retry_after, connected


class Service:
    """One service for the length of one fetch. Its messages are safe to show and to store."""

    def __init__(self, account: Account, settings: ServiceSettings, legacy_tls: bool = False):
        self.account = account
        self.secrets = {account.key}
        self._settings, self._legacy_tls = settings, legacy_tls
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None
        self._next_turn = 0.0
        self._unanswered = 0  # requests in a row, over all series
        self._given_up = ""

    def read_each(
        self, read: Callable[[Wanted], Download], wanted: Sequence[Wanted], at_once: int
    ) -> list[Outcome]:
        """Read every series, then hang up. An answer that `read` trips over fails one series."""

        name = self.account.name

        def read_or_explain(series: Wanted) -> Download:
            try:
                return read(series)
            except Outage as outage:
                # A service's complaint holds no prices, unlike an answer that cannot be parsed.
                what = self._redact(str(outage))
                raise Outage(Notice("outage", "{what}", subject=name, what=what)) from None
            except (ValueError, LookupError, TypeError, SyntaxError, csv.Error) as error:
                raise Outage(
                    Notice(
                        "unexpected_answer",
                        "{subject}'s answer is not in the expected format ({fault}). "
                        "Try again later, or use {option} DIR.",
                        subject=name,
                        fault=Quoted(self._quote(repr(error))),
                        option=Option("from_files"),
                    )
                ) from None

        try:
            return read_each(read_or_explain, wanted, at_once)
        finally:
            if self._client:
                self._client.close()

    def ask(self, base: str, path: str = "", method: str = "GET", **request: Any) -> bytes:
        """The whole body of a 200 answer that is not a web page. `request` goes to httpx."""
        if not (self.account.key.isascii() and self.account.key.isprintable()):
            raise Outage(f"{self.account.variable} does not hold a key. {self.account.remedy}")
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Transient),
            stop=self._should_stop,
            wait=tenacity.wait_exponential(self._settings.backoff, _LONGEST_WAIT),
            reraise=True,
        )
        try:
            return retrying(self._ask_once, method, base.rstrip("/") + path, request)
        except _Transient as problem:
            remedy = "Try again later" if problem.connected else "Check the network and proxy"
            message = (
                f"{self.account.name} {problem}. {remedy}, "
                "or read saved <series id>.csv files with --from-files DIR."
            )
            if self._is_hopeless(problem):
                self._given_up = message
            raise Outage(message) from None

    def _should_stop(self, state: tenacity.RetryCallState) -> bool:
        problem = state.outcome.exception() if state.outcome else None
        assert isinstance(problem, _Transient)
        return state.attempt_number >= self._settings.attempts or self._is_hopeless(problem)

    def _is_hopeless(self, problem: _Transient) -> bool:
        """Whether to spare the remaining series the same wait."""
        patience = 3 * self._settings.attempts if problem.connected else _CONNECT_ATTEMPTS
        return self._unanswered >= patience or problem.retry_after > _LONGEST_WAIT

    def _ask_once(self, method: str, url: str, request: Mapping[str, Any]) -> bytes:
        client = self._take_turn()
        deadline = time.monotonic() + self._settings.timeout
        try:
            with client.stream(method, url, **request) as response:
                self._unanswered = 0
                body = self._receive(response, deadline)
        except _CANNOT_CONNECT as error:
            self._unanswered += 1
            place = httpx.URL(url).netloc.decode()
            what = f"cannot be reached at {place} ({self._quote(str(error))})"
            raise _Transient(what, connected=False) from None
        except httpx.TimeoutException:
            self._unanswered += 1
            raise _Transient(f"gave no answer in {self._settings.timeout:g} seconds") from None
        except httpx.InvalidURL:
            raise Outage(f"{self.account.name}'s address is invalid. Correct [services].") from None
        except httpx.HTTPError as error:
            raise _Transient(f"broke off its answer ({type(error).__name__})") from None
        self._judge(response, body)
        return body

    def _take_turn(self) -> httpx.Client:
        """Wait out the rate limit and any Retry-After, which hold for all of this service."""
        with self._lock:
            self._client = self._client or self._connect()
            while not self._given_up and (wait := self._next_turn - time.monotonic()) > 0:
                time.sleep(wait)
            if self._given_up:
                raise Outage(self._given_up)
            self._next_turn = time.monotonic() + 1 / self._settings.requests_per_second
            return self._client

    def _connect(self) -> httpx.Client:
        seconds = self._settings.timeout
        try:
            tls: ssl.SSLContext = httpx.create_ssl_context()
            if self._legacy_tls:
                tls.options |= _OP_LEGACY_SERVER_CONNECT
            # Connecting gets less time, so that being offline is soon plain.
            timeout = httpx.Timeout(seconds, connect=max(3, seconds / 6))
            return httpx.Client(verify=tls, timeout=timeout)
        except (ValueError, ImportError, OSError, httpx.InvalidURL):
            raise Outage(
                "The proxy or certificate settings cannot be used. Check HTTPS_PROXY and "
                "ALL_PROXY (an http:// or https:// proxy), and SSL_CERT_FILE."
            ) from None

    def _receive(self, response: httpx.Response, deadline: float) -> bytes:
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > self._settings.max_megabytes * 1e6:
                raise Outage(
                    f"{self.account.name}'s answer is over {self._settings.max_megabytes:g} MB. "
                    "If that is right, raise max_megabytes in [services]."
                )
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("the answer trickles")
        return bytes(body)

    def _judge(self, response: httpx.Response, body: bytes) -> None:
        status = response.status_code
        page = "html" in response.headers.get("content-type", "") or (
            body[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
        )
        if status == 200:
            if page:
                raise _Transient("sent a web page instead of data, as it may for a wrong id")
            return
        said = "" if page else self._quote(body.decode(errors="replace"))
        what = f"answered {status} {said or httpx.codes.get_reason_phrase(status)}"
        # TUIK reports an unknown dataflow as a server error.
        if status in (408, 429) or (status >= 500 and b"_NOT_FOUND" not in body):
            retry_after = _seconds(response.headers.get("retry-after", ""))
            if retry_after > _LONGEST_WAIT:
                what += f" and asks for a pause of {retry_after:.0f} seconds"
            else:
                self._next_turn = max(self._next_turn, time.monotonic() + retry_after)
            raise _Transient(what, retry_after)
        if self.account.key and (status in (401, 403) or "api_key" in said):
            remedy = f"The key was rejected; a new one can take a while. {self.account.remedy}"
        elif status in (401, 403):
            remedy = self.account.remedy
        elif response.is_redirect:
            remedy = "The service may have moved. Correct its address in [services]."
        else:
            remedy = "Check the series' settings."
        raise Refused(f"{self.account.name} {what.rstrip('.')}. {remedy}", status, body)

    def _quote(self, text: str) -> str:
        """A service's words on one short line. Cutting comes last, or half a key could remain."""
        words = self._redact(text)[: 10 * _LONGEST_QUOTE].split()
        return "".join(filter(str.isprintable, " ".join(words)))[:_LONGEST_QUOTE]

    def _redact(self, text: str) -> str:
        for secret in filter(None, tuple(self.secrets)):
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(spelling, "***")
        return text


def _seconds(retry_after: str) -> float:
    """Retry-After is a count of seconds or a date (RFC 9110, section 10.2.3)."""
    with suppress(ValueError):
        if retry_after.isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0.0
