"""FRED, EVDS and TUIK on a loopback port, and the variables that point steelcast at them."""

import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import pandas as pd

from steelcast.data.simulation import simulated_market
from tests.support.service_contracts import Fred, Request, Tcmb, Tuik


def environment(root):
    """No keys, no proxy, and every service under one address."""
    return {
        "STEELCAST_FRED_URL": f"{root}/fred",
        "STEELCAST_FRED_API_URL": f"{root}/fred",
        "STEELCAST_TCMB_URL": f"{root}/tcmb",
        "STEELCAST_TUIK_URL": f"{root}/tuik",
        "STEELCAST_TUIK_TOKEN_URL": f"{root}/tuik/token",
        "STEELCAST_TUIK_DOWNLOAD_URL": f"{root}/tuik",
        **dict.fromkeys(("FRED_API_KEY", "EVDS_API_KEY", "TUIK_API_KEY"), ""),
        **dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1,localhost"),
    }


def offline_env():
    """Every service at a closed loopback port."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return environment(f"http://127.0.0.1:{unused.getsockname()[1]}")


class Services(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.fred, self.tcmb, self.tuik = Fred(), Tcmb(), Tuik()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = environment(self.url)
        self.keys = {"FRED_API_KEY": Fred.key, "EVDS_API_KEY": Tcmb.key, "TUIK_API_KEY": Tuik.key}


@contextmanager
def serve():
    with Services() as services:
        threading.Thread(target=services.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield services
        finally:
            services.closing.set()
            services.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, name, path = unquote(url.path).split("/", 2)
        request = Request(
            self.command,
            f"/{path}",
            dict(parse_qsl(url.query)),
            {header.lower(): value for header, value in self.headers.items()},
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
            time.monotonic(),
        )
        with suppress(ConnectionError):
            self._send(getattr(self.server, name).handle(request))

    do_POST = do_GET

    def _send(self, reply):
        if reply.manner == "hang":
            self.server.closing.wait()
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(body)}
        for header, value in (headers | reply.headers).items():
            self.send_header(header, value)
        self.end_headers()
        if reply.manner == "trickle":
            for byte in body:
                if not self.server.closing.wait(0.02):
                    self.wfile.write(bytes([byte]))
        else:
            self.wfile.write(body[: len(body) // 2] if reply.manner == "cut" else body)

    def log_message(self, *_):
        pass


def stock_turkiye(services, last_month, months=72):
    """Synthetic data for each series of the `turkiye` preset. Gives the price in lira."""
    market = simulated_market(last_month, months)
    inflation = pd.Series(1.015 ** np.arange(months), market.index)
    days = pd.date_range(market.index[0].start_time, market.index[-1].end_time)
    rate = pd.Series(5 * inflation[days.to_period("M")].to_numpy(), days).where(
        days.day_of_week < 5
    )
    growth = 100 * market["production"].groupby(market.index.asfreq("Q")).mean().pct_change()
    services.fred.add("PIORECRUSDM", market["iron_ore"])
    services.fred.add("PCOALAUUSDM", market["coal"])
    services.fred.add("OECDNAEXKP01GPSAQ", growth.iloc[1:-1].round(3))
    services.tcmb.add("TP.DK.USD.A.YTL", rate)
    services.tcmb.add("TP.TUKFIY2025.GENEL", 40 * inflation)
    services.tcmb.add("TP.KKO2.IS.24", market["capacity"])
    for product, column in {"C241": "steel", "C242": "scrap"}.items():
        key = {"FREQ": "M", "DEGISIM": "1", "URUN_UFE_NACE_CPA": product, "YAYIM_DONEMI": "2026_01"}
        services.tuik.add("DF_YIUFE_EDO_V1", key, market[column] * 5 * inflation)
    for adjusted in "YN":
        key = {"ACTIVITY_NACE_REV2": "B-C-D", "SEASONAL_ADJUST": adjusted, "DEGISIM_TUR": "1"}
        services.tuik.add("DF_SANAYI_URETIM_ENDEKS_ANA_C", key, market["production"])
    return market["steel"] * 5 * inflation
