"""A large site of articles on a few subjects, with one phrase planted deep inside one subject."""

import random

SUBJECTS = (
    *("gardening", "astronomy", "cooking", "railways", "chess"),
    *("geology", "opera", "sailing", "pottery", "beekeeping"),
)
PHRASE = "the heron keeps the spare key"
_BRANCHES = 3


def library(pages, seed):
    """Returns the routes, and the subject of the page with the phrase.

    Each subject is a tree. Nothing leads to the phrase but its subject: URLs are numbers, only half of
    the links name their subject, and each article also mentions and links to others.
    """
    chance = random.Random(seed)
    size = pages // len(SUBJECTS)
    numbers = chance.sample(range(len(SUBJECTS) * size), len(SUBJECTS) * size)
    paths = {
        subject: [f"/article/{number}" for number in numbers[at * size : (at + 1) * size]]
        for at, subject in enumerate(SUBJECTS)
    }

    def link(subject, index):
        label = f"More on {subject}" if chance.random() < 0.5 else "Read on"
        return f'<a href="{paths[subject][index]}">{label}</a>'

    routes = {"/": "<h1>Library</h1>" + " ".join(link(subject, 0) for subject in SUBJECTS)}
    for subject in SUBJECTS:
        for index, path in enumerate(paths[subject]):
            children = range(index * _BRANCHES + 1, min((index + 1) * _BRANCHES + 1, size))
            links = [link(subject, child) for child in children]
            links.append(link(chance.choice(SUBJECTS), chance.randrange(index + 1)))
            words = [subject] * chance.randint(0, 3) + [chance.choice(SUBJECTS)]
            routes[path] = f"<title>Article</title><p>Notes on {', '.join(words)}.</p>{' '.join(links)}"
    subject = chance.choice(SUBJECTS)
    routes[chance.choice(paths[subject][size // 2 :])] += f"<p>Remember that {PHRASE}.</p>"
    return routes, subject
