"""Members of staff who may do only some things."""

import uuid

from django.contrib.auth.models import Permission, User
from django.test import Client


def staff_user(*codenames):
    user = User.objects.create(username=uuid.uuid4().hex, is_staff=True)
    user.user_permissions.set(Permission.objects.get(codename=codename) for codename in codenames)
    return user


def staff_client(*codenames):
    client = Client()
    client.force_login(staff_user(*codenames))
    return client
