"""doccano: a Vue single-page application over a JSON API."""

import json

from tests.bench.targets.base import PASSWORD, USERNAME
from tests.bench.targets.django_target import DjangoTarget


class Doccano(DjangoTarget):
    name = "doccano"
    requirements = ("doccano==1.8.4", "marshmallow<4", "numpy<2", "setuptools<80")
    overrides = ("pandas~=2.1.0",)
    project = "config"
    seed_files = ("doccano_seed.py",)

    @property
    def code(self):
        return (str(self.site_packages / "backend"),)

    def log_in(self, client, username=USERNAME):
        account = json.dumps({"username": username, "password": PASSWORD})
        client.fetch("/v1/auth/login/", account, {"Content-Type": "application/json"})

    def settings(self, state):
        return super().settings(state) | {
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "PYTHONPATH": str(self.site_packages / "backend"),
            "DATABASE_URL": f"sqlite:///{state}/db.sqlite3",
            "MEDIA_ROOT": str(state / "media"),
            "STANDALONE": "True",
            "DEBUG": "False",
        }
