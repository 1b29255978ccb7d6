"""Follows every link and records each page: `scrapy runspider scrapy_spider.py -a url=URL`."""

import scrapy


class EveryLink(scrapy.Spider):
    name = "every-link"

    def __init__(self, url):
        super().__init__(start_urls=[url])

    def parse(self, response):
        yield {"url": response.url, "status": response.status}
        yield from response.follow_all(css="a[href]")
