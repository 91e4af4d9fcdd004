"""The list of runs."""

from django.contrib import admin

from chat.models import ChatLog


@admin.register(ChatLog)
class ChatLogAdmin(admin.ModelAdmin[ChatLog]):
    list_display = ["created_at", "question", "outcome"]
    fields = readonly_fields = ["question", "answer"]
