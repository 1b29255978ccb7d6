import asyncio

from explorer.http.cookies import Cookies

URL = "http://app.test/"


def test_the_answer_to_an_outdated_cookie_does_not_replace_the_new_one():
    async def exchange():
        cookies = Cookies()
        await cookies.take(URL, ["sid=first"], sent="")
        await cookies.take(URL, ["sid=second"], sent="sid=first")
        await cookies.take(URL, ["sid=anonymous", "theme=dark"], sent="sid=first")
        return await cookies.header_for(URL)

    assert asyncio.run(exchange()) == "sid=second; theme=dark"
