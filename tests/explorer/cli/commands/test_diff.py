import json

from addon.storage.store import Store
from tests.addon.exports.samples import FORM, JSON, SITE, awkward, export, folder_of, held, record, run


def graphql(query):
    return record("POST", f"{SITE}/graphql", JSON, body=json.dumps({"query": query}))


def test_admin_against_user(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    admin = [
        record("GET", f"{SITE}/items/1?tab=1"),
        record("GET", f"{SITE}/do?action=list"),
        record("GET", f"{SITE}/do?action=export&id=3"),
        record("GET", f"{SITE}/audit"),
        record("POST", f"{SITE}/notes", FORM, body="text=a&pin%1B=1"),
        held("DELETE", f"{SITE}/items/1", "delete"),
        graphql("{ me { name } }"),
    ]
    user = [
        record("GET", f"{SITE}/items/22?tab=1", status=304),
        record("GET", f"{SITE}/do?action=list"),
        record("GET", f"{SITE}/audit", status=403),
        record("POST", f"{SITE}/notes", FORM, body="text=b&captcha=x"),
        record("GET", f"{SITE}/upgrade"),
        graphql("{ me { name } }"),
    ]
    folder_of(tmp_path / "admin", admin), folder_of(tmp_path / "user", user)
    assert run("diff", "admin", "user").stdout.replace(SITE, "").splitlines() == [
        "Only in admin: 2",
        "- GET /do?action=export  [200]  query:action  query:id",
        "- DELETE /items/{int}  [no answer]",
        "Only in user: 1",
        "+ GET /upgrade  [200]",
        "In both, with other parameters or answers: 2",
        "~ GET /audit  [200 -> 403]",
        "~ POST /notes  -form:pin%1B  +form:captcha",
    ]


def test_operations_on_one_url_are_functions_of_their_own(tmp_path):
    a = folder_of(tmp_path / "a", [graphql("{ me { name } }"), graphql("{ salaries { sum } }")])
    b = folder_of(tmp_path / "b", [graphql("{ me { name } }")])
    [difference] = map(json.loads, run("diff", a, b, "--json").stdout.splitlines())
    assert (difference["change"], difference["example"]) == ("only-a", f"{SITE}/graphql")
    assert "salaries" in difference["selects"]


def test_names_in_paths_are_learned_from_both_sides(tmp_path):
    names = [
        start + end for start in ("al", "bjor", "chid", "dmit", "far") for end in ("ice", "ina", "iko", "us")
    ]
    visits = [record("GET", f"{SITE}/users/{name}/posts") for name in names]
    a, b = folder_of(tmp_path / "a", visits[:-1]), folder_of(tmp_path / "b", visits[-1:])
    assert run("diff", a, b).stdout == "No differences.\n"


def test_staging_against_a_file_from_production(tmp_path):
    staging = folder_of(
        tmp_path / "staging", [each for each in awkward("http://stage.test") if not each.risky]
    )
    result = run("diff", staging, export(folder_of(tmp_path / "live", awkward()), "har"))
    assert result.stdout == "No differences.\n"
    assert f"Taking {SITE} for the same site as http://stage.test" in result.stderr


def test_what_tells_only_of_the_run_is_no_difference(tmp_path):
    def folder(marker, *more):
        typed = [record("GET", f"{SITE}/tags/{marker}"), record("GET", f"{SITE}/do?action={marker}")]
        path = folder_of(
            tmp_path / marker, [*typed, held("GET", f"{SITE}/logout/{marker[1:]}", "sign-out"), *more]
        )
        with Store.open(path) as store:
            store.set("marker", marker)
        return path

    a = folder("gnkwxz", record("GET", f"{SITE}/gone", status=404), record("GET", f"{SITE}/list?page=1"))
    guess = record("GET", f"{SITE}/api/guess", status=403, cause="hint")
    b = folder("gnbqpd", guess, record("GET", f"{SITE}/list?page=1&_wpnonce=0a1b2c3d4e"))
    assert run("diff", a, b).stdout == "No differences.\n"
