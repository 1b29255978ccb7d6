from addon.hints.page_parts import is_shell, page_parts

ROW = '<a href="/orders/{0}">{1}</a><button class="open" data-id="{0}" title="Open {1}">Open</button>'


def rows(*names):
    return "".join(ROW.format(number, name) for number, name in enumerate(names, 8)).encode()


def test_data_makes_no_new_part():
    assert page_parts(rows("ant", "bee", "cat")) == page_parts(rows("dog")) != ()


def test_another_control_is_a_new_part():
    for control in (
        b'<div class="x" onclick="ship()">',
        b"<input name=coupon>",
        b'<a class="more" href="#">',
    ):
        assert set(page_parts(rows("ant") + control)) > set(page_parts(rows("ant")))


def test_a_shell_has_script_and_next_to_no_links():
    assert is_shell(b'<div id=app></div><a href="/">Home</a><script src=app.js></script>')
    assert not is_shell(b'<a href="/">Home</a>' * 4 + b"<script src=app.js></script>")
    assert not is_shell(b"<p>Saved</p>")
