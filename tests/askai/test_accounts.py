import io

import httpx
import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.core.management import call_command

from askai import accounts


def run(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue().strip()


def log_in(client, password, address="203.0.113.7", username="admin"):
    form = {"username": username, "password": password}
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


def test_a_lockout_is_of_one_user_and_has_a_proper_page(client, db):
    new_password()
    User.objects.create_user("editor", password="her own password", is_staff=True)
    for _ in range(5):
        refused = client.post("/admin/login/", {"username": "admin", "password": "guess"})

    assert refused.status_code == 429
    for part in ("console/frame.css", "Too many failed logins", "15 minutes", "askai admin_password"):
        assert part in refused.text
    assert log_in(client, "her own password", "127.0.0.1", "editor") == 302


def ways_to_lose(user):
    """Each page of the admin, and what to post to it, that would end this user's time as an owner."""
    page = f"/admin/auth/user/{user.pk}"
    form = {"username": user.username, "date_joined_0": "2026-01-01", "date_joined_1": "00:00"}
    ticked = {flag: {other: "on" for other in accounts.OWNER if other != flag} for flag in accounts.OWNER}
    selected = {"action": "delete_selected", "_selected_action": user.pk, "post": "yes"}
    return {flag: (f"{page}/change/", form | others) for flag, others in ticked.items()} | {
        "password": (f"{page}/password/", {"usable_password": "false", "unset-password": "1"}),
        "delete": (f"{page}/delete/", {"post": "yes"}),
        "delete selected": ("/admin/auth/user/", selected),
    }


@pytest.mark.parametrize("way", [*accounts.OWNER, "password", "delete", "delete selected"])
def test_an_owner_can_step_down_only_if_another_can_log_in(way, admin_client, admin_user):
    accounts.active_staff()  # The superuser that commands act as has no password.

    refused = admin_client.post(*ways_to_lose(admin_user)[way])
    assert "no superuser who can log in" in refused.text
    assert list(accounts.owners()) == [admin_user]

    second = User.objects.create_superuser("second", password="a password")
    admin_client.post(*ways_to_lose(admin_user)[way])
    assert list(accounts.owners()) == [second]


@pytest.mark.parametrize("flag", accounts.OWNER)
def test_admin_password_repairs_an_owner_who_is_locked_out(flag, client, admin_user):
    User.objects.update(**{flag: False})

    assert log_in(client, new_password()) == 302
    assert client.get("/admin/auth/user/").status_code == 200


def test_admin_password_makes_nobody_else_a_superuser(db):
    User.objects.create_user("editor")

    run("admin_password", "editor")

    assert User.objects.values_list("is_staff", "is_superuser").get() == (True, False)
