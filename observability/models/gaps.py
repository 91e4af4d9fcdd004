"""A place in the admin for the content-gaps page, which reads chat logs and has no table of its own."""

from chat.models import ChatLog


class ContentGap(ChatLog):
    class Meta:
        proxy = True
        default_permissions = ()
