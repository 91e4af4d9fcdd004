from django.urls import path

from chat.widget import views

urlpatterns = [
    path("", views.chat_page, name="chat-page"),
    path("widget.js", views.script, name="widget"),
]
