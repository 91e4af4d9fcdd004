import io

import httpx
import pytest
from axes.models import AccessAttempt
from django.core.management import call_command


def run(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue().strip()


def log_in(client, password, address="203.0.113.7"):
    form = {"username": "admin", "password": password}
    return client.post("/admin/login/", form, REMOTE_ADDR=address).status_code


def new_password():
    return run("admin_password").split()[-1]


def test_admin_cookie_is_staff_and_outlives_a_new_password(server):
    cookie = run("admin_cookie")
    new_password()
    assert cookie.startswith("session=")
    assert httpx.get(f"{server}/admin/auth/user/", headers={"Cookie": cookie}).status_code == 200


@pytest.mark.django_db
def test_guessing_locks_out_one_address_until_the_password_is_reset(client):
    password = new_password()
    assert [log_in(client, "guess") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in(client, password) == 429
    assert log_in(client, password, "203.0.113.8") == 302
    assert log_in(client, new_password()) == 302


@pytest.mark.django_db
def test_a_failed_login_leaves_no_address_or_password(client, caplog):
    log_in(client, "hunter2")
    (attempt,) = AccessAttempt.objects.values()
    assert "203.0.113.7" not in f"{attempt}{caplog.text}"
    assert "hunter2" not in f"{attempt}{caplog.text}"


@pytest.mark.parametrize("value", ["short", "thehostsitesownsessionvalue"])
@pytest.mark.parametrize("path", ["/", "/admin/login/"])
def test_the_host_sites_session_cookie_is_left_alone(server, path, value):
    assert "session=" not in httpx.get(server + path, cookies={"session": value}).headers.get(
        "set-cookie", ""
    )
