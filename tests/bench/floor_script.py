"""The least that a browser must do: no proxy, four reused tabs, known pages, one call for each page."""

import asyncio
import sys

from playwright.async_api import async_playwright

TABS = 4
PRESS_ALL = """() => {
    const send = fetch, pending = [];
    window.fetch = (...request) => (pending.push(send(...request)), pending.at(-1));
    document.querySelectorAll("button").forEach((button) => button.click());
    return Promise.all(pending).then(() => {});
}"""


async def work(context, urls):
    tab = await context.new_page()
    for url in urls:
        await tab.goto(url)
        await tab.evaluate(PRESS_ALL)


async def main(chromium, *urls):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        context, shared = await browser.new_context(), iter(urls)
        await asyncio.gather(*(work(context, shared) for _ in range(TABS)))
        await browser.close()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
