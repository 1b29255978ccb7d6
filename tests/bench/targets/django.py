"""Django's admin, in front of the small shop in django_site/."""

from tests.bench.targets.base import HERE
from tests.bench.targets.django_target import DjangoTarget


class DjangoAdmin(DjangoTarget):
    name = "django"
    requirements = ("django~=5.2.0",)
    project = "tests.bench.targets.django_site"
    code = ("django", project)
    seed_files = tuple(f"django_site/{name}.py" for name in ("settings", "models", "admin", "seed"))

    def settings(self, state):
        own = {"DJANGO_SETTINGS_MODULE": f"{self.project}.settings", "PYTHONPATH": str(HERE.parents[2])}
        return super().settings(state) | own
