"""Run the compose file's commands as plain processes, two of each kind, behind nginx with TLS.

python -m benchmarks.scale
"""

import json
import socket
import ssl
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import yaml

from askai.embedded.postgres import Postgres
from askai.embedded.redis import Redis
from benchmarks import stand_ins
from tests.support.installation import Installation, until

ROOT = Path(__file__).parent.parent
QUOTA = 20


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def start_services(askai: Installation) -> list[int]:
    """All at once on an empty database, as compose starts them. Returns the web processes' ports."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    ports = [free_port(), free_port()]
    for port in ports:
        askai.start(*services["web"]["command"].split()[1:], "--host", "127.0.0.1", "--port", port)
    for name in ("worker", "worker", "slow-worker", "slow-worker", "beat"):
        askai.start(*services[name]["command"].split()[1:])
    for port in ports:
        askai.url = f"http://127.0.0.1:{port}"
        until(askai.healthy, 300)
    return ports


@contextmanager
def nginx(folder: Path, port: int, upstreams: list[int]) -> Iterator[ssl.SSLContext]:
    """The documented configuration, with only its addresses and its certificate changed."""
    certify = (
        "openssl req -x509 -nodes -newkey rsa:2048 -keyout privkey.pem -out fullchain.pem -subj /CN=test"
    )
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*certify.split(), *names], cwd=folder, check=True, capture_output=True)
    site = (ROOT / "docs/nginx.conf").read_text().replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("server 127.0.0.1:4321;", "".join(f"server 127.0.0.1:{p};" for p in upstreams))
    site = site.replace("/etc/letsencrypt/live/ask.example.com", str(folder))
    (folder / "nginx.conf").write_text(f"daemon off; pid {folder}/pid; events {{}} http {{\n{site}}}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            until((folder / "pid").exists)
            yield ssl.create_default_context(cafile=folder / "fullchain.pem")
        finally:
            process.terminate()


def ask(url: str, question: str, **options) -> dict:
    response = httpx.post(f"{url}/api/chat", json={"message": question}, timeout=60, **options)
    return json.loads(response.text.rpartition("data: ")[2]) | {"status": response.status_code}


def sharing(askai: Installation, urls: list[str]) -> dict:
    report = {"cached_on_first_then_second": [ask(url, stand_ins.QUESTIONS[0])["cached"] for url in urls]}
    askai.run("config", f"visitor_daily_limit={QUOTA}", "semantic_cache_enabled=false")
    time.sleep(1)
    report["new_limit_seen_by_each"] = [ask(url, stand_ins.QUESTIONS[0])["limit"] for url in urls]
    visitor = {"X-Forwarded-For": "203.0.113.9"}
    with ThreadPoolExecutor(3 * QUOTA) as threads:
        replies = threads.map(lambda url: ask(url, stand_ins.QUESTIONS[1], headers=visitor), urls * 30)
        return report | {"sixty_at_once_across_both": Counter(reply["status"] for reply in replies)}


def through_nginx(askai: Installation, url: str, trust: ssl.SSLContext) -> dict:
    with httpx.Client(verify=trust, base_url=url, timeout=60) as client:
        began = time.monotonic()
        with client.stream("POST", "/api/chat", json={"message": stand_ins.QUESTIONS[2]}) as response:
            events = [(line, time.monotonic()) for line in response.iter_lines() if line.startswith("event")]
        password = askai.run("admin_password").stdout.split()[-1]
        form = {"username": "admin", "password": password}
        form["csrfmiddlewaretoken"] = client.get("/admin/login/").cookies["csrftoken"]
        login = client.post("/admin/login/", data=form, headers={"Origin": url})
    return {
        "first_event_seconds": round(events[0][1] - began, 2),
        "last_event_seconds": round(events[-1][1] - began, 2),
        "login_cookie_is_secure": login.status_code == 302 and "Secure" in login.headers["set-cookie"],
    }


def later_work(store: Installation, spans: list) -> dict:
    waiting = "SELECT 1 FROM exports UNION ALL SELECT 1 FROM shadow_runs WHERE status = 'pending'"
    until(lambda: not store.sql(waiting), 300)
    return {
        "turns": store.sql("SELECT count(*) FROM chat_logs")[0][0],
        "traces": len({span.trace_id for span in spans}),
        "spans_doubled": len(spans) - len({(span.trace_id, span.id) for span in spans}),
        "shadow_runs_by_attempts": dict(store.sql("SELECT attempts, count(*) FROM shadow_runs GROUP BY 1")),
    }


def main(folder: Path) -> None:
    postgres, redis, port = Postgres(folder), Redis(folder), free_port()
    production = {
        "DATABASE_URL": postgres.url(),
        "REDIS_URL": redis.url(),
        "ASKAI_PUBLIC_URL": f"https://127.0.0.1:{port}",
        "ASKAI_TRUSTED_PROXIES": "127.0.0.1",
    }
    with (
        postgres.lease(),
        redis.lease(),
        stand_ins.running() as (provider, tracer, variables),
        Installation(folder / "data", **variables, **production) as askai,
    ):
        ports = start_services(askai)
        askai.run("config", "shadow_mode_enabled=true", "reranker_enabled=false")
        askai.run("ingest", *stand_ins.SITE)
        report = sharing(askai, [f"http://127.0.0.1:{each}" for each in ports])
        provider.critic_seconds = 3
        with nginx(folder, port, ports) as trust:
            report |= through_nginx(askai, production["ASKAI_PUBLIC_URL"], trust)
        print(json.dumps(report | later_work(Installation(folder), tracer.spans)))
        print(askai.output())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
