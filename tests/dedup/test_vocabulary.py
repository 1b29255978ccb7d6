import pytest

from dedup.vocabulary import NAMES, Topics, auth_headers, words_of


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("AUDIT_LOG", "audit log"),
        ("parseHTMLPage2", "parse html page2"),
        ("userIDs", "user ids"),
        ("IPv4Address", "ipv4 address"),
    ],
)
def test_a_name_is_split_into_words(name, words):
    assert " ".join(words_of(name)) == words


def test_a_word_list_can_include_the_shared_names():
    topics = Topics({"secret": ["^pin$", "{{anti_csrf}}"]})
    assert all(topics.says("secret", name) for name in ("PIN", "_wpnonce", "sesskey", "X-XSRF-TOKEN"))
    assert not topics.says("secret", "platform_key", "spin")


def test_a_nonce_may_be_something_else_than_an_anti_csrf_token():
    assert NAMES.says("page_token", "nonce")
    assert not NAMES.says("only_csrf", "nonce")


def test_auth_headers():
    headers = [("Authorization", "a"), ("X-WP-Nonce", "b"), ("Accept", "c"), ("X-Requested-With", "d")]
    assert auth_headers(headers) == {"authorization": "a", "x-wp-nonce": "b"}
