import pytest

from dedup import Rules
from tests.dedup.helpers import kept

MERGED = [
    "/item/1?tab=a /item/2?tab=a",
    "/users?ordering=name /users?ordering=is_active",
    "/p?id=1 /p?id=-2.5 /p?id=5d41402abc4b2a76b9719d911017c592 /p?id=2027-01-02 /p?id=a@b.org /p?id=",
    "/p?x=dGVzdA== /p?x=eyJhbGciOi.eyJzdWIi.c2ln /p?x=http://a/b?c=d /p?x=%E4%B8%AD /p?x=a+b /p?x=k3j9x2",
    "/v/dQw4w9WgXcQ /v/9bZkp7q19f0 /v/B07XJ8C8F5 /v/abc123",
    "/post/1.html /post/22.html",
    "/post-1.html /post-22.html",
    "/red-shoe-9921 /big-blue-hat-7",
    "/112-red-shoe /7-big-blue-hat",
    "/thread-1-1-1.html /thread-982-3-1.html",
    "/2027/01/title /2026/12/another-one",
    "/?index_1_test_233 /?index_2_test_9",
    "/t.php?id=12?from=te?user=233 /t.php?id=9?from=te?user=1",
    "/t?a=1;b=2 /t?b=3&a=4",
    "/t?id=1&id=2 /t?id=3",
    "/t?a[0][b]=1 /t?a[7][b]=2&a[8][b]=3",
    "/t?x=%zz /t?x=%",
    "/search?q=shoes /search?q=delete",
    "/login?next=/a /login?next=/b/c",
    "/@alice /@bob",
    "/wiki/%E5%8C%97%E4%BA%AC /wiki/上海 /wiki/Москва",
    "/blog/how-to-boil-eggs /blog/why-cats-purr /blog/ten-best-hats",
    "/a /a/",
    "/index.php?route=/table/sql&db=a&table=b&token=ab /index.php?route=/table/sql&db=c&table=d&token=cd",
    "/admin.php?page=x&_wpnonce=abcdefabcd /admin.php?page=x&_wpnonce=0123456789",
]
APART = [
    "/?m=home&c=test&a=view /?m=home&c=test&a=add /?m=home&c=user&a=add",
    "/v1/users /v2/users /api/1/users /api/2/users /1.0/users /2.0/users",
    "/?index_1_test_233 /?index_1_new_456",
    "/?/user/edit/3 /?/user/show/3",
    "/thread-1-1.html /forum-1-1.html",
    "/user-edit-12 /user-view-12 /testcase-browse-12 /testcase-create-12",
    "/post/1 /post/1.json /post/1/edit /post/1:cancel",
    "/step1.php /step2.php /step/1 /step/2 /lesson-1 /lesson-2",
    "/do?cmd=1 /do?cmd=2",
    "/?q=node/add /?q=user/login",
    "/index.php?route=/table/sql /index.php?route=/table/search",
    "/admin.php?page=akismet-key-config /admin.php?page=wc-settings /admin.php?page=wpcf7",
    "/?db=a&select=users /?db=a&edit=users /?db=a&edit=users&where[id]=1",
    "/#/login /#/users/1 /#!/cart /",
    "/%B9%D8%D3%DA /%B1%A3%B4%E6 /?action=%B9%D8 /?action=%B1%A3",
    "/о-нас /контакты /корзина /вход",
    "/ru/о-нас /ru/контакты /ru/корзина /ru/вход",
]


@pytest.mark.parametrize("paths", MERGED)
def test_data_merges(paths):
    assert len(kept(paths.split())) == 1


@pytest.mark.parametrize("paths", APART)
def test_functions_stay_apart(paths):
    assert kept(paths.split()) == paths.split()


def test_modes():
    paths = ["/a/1?do=add", "/a/1?do=add&utm_source=x", "/a/2?do=add", "/a/2?do=del"]
    assert kept(paths, Rules("exact")) == [paths[0], *paths[2:]]
    assert kept(paths, Rules("smart")) == [paths[0], paths[3]]
    assert kept(paths, Rules("strict")) == paths[:1]


def test_pinned_parameters():
    numbered = [f"/a?id={number}" for number in range(300)]
    assert kept(numbered, Rules(selectors=frozenset({"id"}))) == numbered
    assert len(kept(["/a?utm_id=1", "/a?utm_id=2"], Rules(selectors=frozenset({"utm_id"})))) == 2
    assert len(kept(["/a?action=add", "/a?action=del"], Rules(data=frozenset({"action"})))) == 1


def test_a_filled_value_is_preferred():
    assert kept(["/a?id=&n=1", "/a?id=4&n=2"]) == ["/a?id=4&n=2"]
