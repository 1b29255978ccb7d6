"""A small shop behind Django's admin. Its database is db.sqlite3 in the working directory.

With DJANGO_SETTINGS_MODULE=tests.bench.targets.django_site.settings, run `python -m django` with
`migrate --run-syncdb`, `createsuperuser`, `shell -c "import tests.bench.targets.django_site.seed"` and then
`runserver --noreload`.
"""
