"""API keys, made as an owner makes them."""

import io

from django.core.management import call_command

from tests.support.staff import staff_user


def new_key(*arguments):
    printed = io.StringIO()
    call_command("api_key", *arguments, stdout=printed)
    return printed.getvalue().removesuffix("\n")


def staff_key(*codenames):
    """Its owner has only these permissions."""
    owner = staff_user(*codenames).username
    return new_key(owner, "--staff", "--owner", owner)


def bearer(key):
    return {"Authorization": f"Bearer {key}"}
