"""A shop with 2,000 products, 500 named users, an endless calendar and six facets."""

import re
from itertools import product
from urllib.parse import urlencode

USERS = ["".join(parts) for parts in product(*[("ba", "de", "ki", "lo", "mu", "ra", "so", "tin")] * 3)][:500]
FACETS = {
    "colour": ("red", "green", "blue", "black"),
    "size": ("small", "medium", "large"),
    "brand": ("acme", "globex", "initech"),
    "price": ("10", "50", "100"),
    "rating": ("3", "4", "5"),
    "material": ("wool", "cotton", "nylon"),
}
FUNCTIONS = {
    name: re.compile(pattern)
    for name, pattern in {
        "list": r"/products\?page=",
        "product": r"/product/\d+$",
        "reviews": r"/product/\d+/reviews",
        "basket": r"POST /basket",
        "user": r"/users/\w+$",
        "posts": r"/users/\w+/posts",
        "calendar": r"/calendar\?.*month=",
        "event": r"/event\?id=",
        "about": r"/about",
        **{facet: rf"/search\?.*{facet}=" for facet in FACETS},
    }.items()
}


def _links(*urls):
    return "<ul>" + "".join(f"<li><a href='{url}'>{url}</a>" for url in urls) + "</ul>"


def catalogue(request):
    query = request.query
    match request.path.strip("/").split("/"):
        case [""]:
            return _links("/products?page=1", "/users", "/calendar?year=2027&month=1", "/search", "/about")
        case ["products"]:
            first = (int(query["page"]) - 1) * 50
            pages = (f"/products?page={number}" for number in range(1, 41))
            return _links(*(f"/product/{first + number}" for number in range(1, 51)), *pages)
        case ["product", number]:
            field = f"<input type=hidden name=product value={number}><input name=note>"
            form = f"<form method=post action=/basket>{field}<button>Add to basket"
            return _links(f"/product/{number}/reviews") + form
        case ["users"]:
            return _links(*(f"/users/{name}" for name in USERS))
        case ["users", name]:
            return f"<h1>{name}</h1>" + _links(f"/users/{name}/posts")
        case ["calendar"]:
            now = int(query["year"]) * 12 + int(query["month"]) - 1
            near = (f"/calendar?year={month // 12}&month={month % 12 + 1}" for month in (now - 1, now + 1))
            return _links(*near, f"/event?id={now}")
        case ["search"]:
            choices = ({**query, facet: value} for facet, values in FACETS.items() for value in values)
            return _links(*(f"/search?{urlencode(choice)}" for choice in choices))
    return "<p>A page."
