from django.contrib.admin import apps


class ConsoleConfig(apps.AdminConfig):
    default_site = "observability.console.site.ConsoleSite"
