from email import message_from_bytes

from addon.hints import find
from explorer.forms import Upload, submission


def send(html, values, charset="utf-8"):
    headers = (("content-type", f"text/html; charset={charset}"),)
    (form,) = find("http://shop.test/", 200, headers, html.encode()).forms
    return submission(form, values, form.buttons[0])


def test_get_replaces_the_query():
    request = send('<form action="/s?old=1"><input name=q><input type=image name=go>', ["a b*~"])
    assert request.url == "http://shop.test/s?q=a+b*%7E&go.x=1&go.y=1"


def test_only_successful_controls_are_sent():
    html = """<form method=post><input type=checkbox name=a><input type=checkbox name=b checked>
        <input>
        <input type=radio name=r value=1 checked><input type=radio name=r value=2>
        <textarea name=t></textarea>
        <select name=m multiple><option selected>x<option>y<option selected>z</select>
        <button name=go value=1>"""
    request = send(html, [None, None, "x", None, True, "1\n2", None])
    assert request.body == b"b=on&r=2&t=1%0D%0A2&m=x&m=z&go=1"


def test_the_form_s_charset():
    assert send("<form method=post><input name=a>", ["é я"], "iso-8859-1").body == b"a=%E9+%26%231103%3B"


def test_plain_text():
    assert send("<form method=post enctype=text/plain><input name=a>", ["b c"]).body == b"a=b c\r\n"


def test_multipart():
    html = "<form method=post enctype=multipart/form-data><input name='a\"'><input type=file name=f>"
    request = send(html, ["text", Upload("a.png", "image/png", b"\x89\0")])
    message = message_from_bytes(
        f"Content-Type: {request.header('content-type')}\r\n\r\n".encode() + request.body
    )
    parts = [(part.get_filename(), part.get_payload(decode=True)) for part in message.get_payload()]
    assert parts == [(None, b"text"), ("a.png", b"\x89\0")]
    assert b'name="a%22"' in request.body


def test_the_submitter_stands_in_tree_order():
    html = "<form method=post><input name=a><button name=go value=1></button><input name=b>"
    assert send(html, ["x", "y"]).body == b"a=x&go=1&b=y"


def test_an_option_with_no_value_sends_all_of_its_text():
    html = f"<form method=post><select name=s><option> a\n b&nbsp;{'c' * 300} </select>"
    assert send(html, [None]).body == b"s=a+b%C2%A0" + b"c" * 300
