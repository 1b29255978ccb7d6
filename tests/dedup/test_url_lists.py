import pytest

from dedup.url_lists import read_urls, url_column

URLS = ["https://h.test/a.php", "https://h.test/find?q=1&ids[]=2"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", "{} [200] [Home, sweet home] [nginx]"),
        ("", "{} [\x1b[32m301\x1b[0m] [https://other.test/]"),
        ("", "{}\t200\tHome"),
        ("", "{} 200"),
        ("", "{}   Home"),
        ("", "{} # look here"),
        ("", "200      GET       10l       20w      300c {} => https://other.test/"),
        ("", "[url] - [code-200] - {}"),
        ("", "[tech-detect:php] [http] [info] {} [8.1]"),
        ("", '"{}",'),
        ("", "{},200,Home page"),
        ("", "{};;"),
        ("url,title", "{},Home"),
        ("status;url;title", '200;"{}";"A; B"'),
    ],
)
def test_columns_are_no_part_of_the_url(header, row):
    lines = [*filter(None, [header]), *map(row.format, URLS)]
    found = read_urls("\r\n".join(["# https://old.test/", *lines]).encode())
    assert (found.urls, found.methods, len(found.problems)) == (URLS, {}, bool(header))
    assert list(url_column(lines)) == URLS


@pytest.mark.parametrize(
    "url",
    [
        "https://h.test/my file.pdf",
        "https://h.test/?q=red lamp",
        "https://h.test/?ids=1,200",
        "https://h.test/a;b",
    ],
)
def test_what_a_url_may_hold_stays_in_it(url):
    assert read_urls(f"{url}\n{url}".encode()).urls == [url, url]


def test_a_column_may_name_the_method():
    assert read_urls(f"GET {URLS[0]}\nDELETE {URLS[1]}".encode()).methods == {1: "DELETE"}


@pytest.mark.parametrize(
    "line", ['  "url": "{}",', '[{{"method": "POST", "url": "{}"}},', "Referer: {}", "curl '{}' --data a=1"]
)
def test_a_url_within_another_format_is_named_and_not_taken_for_a_get(line):
    found = read_urls(line.format(URLS[0]).encode())
    assert (found.urls, len(found.problems)) == ([], 1)


@pytest.mark.parametrize("odd", ["", "http://", "ftp://a.test/", "a.test/x", "http://a.test/b c", "#"])
def test_one_odd_line_among_plain_ones_is_read_as_it_is_by_itself(odd):
    alone = read_urls(odd.encode())
    among = read_urls(f"http://a.test/1\n{odd}\nhttps://a.test:8?x\n".encode())
    assert among.urls == ["http://a.test/1", *alone.urls, "https://a.test:8?x"]
    assert len(among.problems) == len(alone.problems)
