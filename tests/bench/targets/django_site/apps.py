from django.apps import AppConfig


class Shop(AppConfig):
    name = __package__
    label = "shop"
    verbose_name = "Shop"
