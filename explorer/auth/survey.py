"""What a tab shows of a login, in any of its frames."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from playwright.async_api import ElementHandle, Frame, Page
from playwright.async_api import Error as PlaywrightError

from explorer.http.login_words import LOGIN_WORDS


@dataclass
class Survey:
    text: str = ""
    sure: bool = False  # the form's own words say that it is a login
    username: ElementHandle | None = None
    password: ElementHandle | None = None
    codes: list[ElementHandle] = field(default_factory=list)  # one field, or one for each digit
    submit: ElementHandle | None = None
    opener: ElementHandle | None = None  # may lead to the form
    onward: ElementHandle | None = None  # agrees to a question

    @property
    def merit(self) -> tuple[bool, ...]:
        return bool(self.password), bool(self.codes), self.sure, bool(self.username), bool(self.opener)


@cache
def _script() -> str:
    return files(__package__).joinpath("survey.js").read_text("utf-8")


async def _survey_frame(frame: Frame) -> Survey:
    parts = await (await frame.evaluate_handle(_script(), LOGIN_WORDS.sources)).get_properties()
    facts = await parts.pop("facts").json_value()
    elements = {name: element for name, part in parts.items() if (element := part.as_element())}
    codes = [elements.pop(name) for name in list(elements) if name.isdigit()]
    return Survey(str(facts["text"]), bool(facts["sure"]), codes=codes, **elements)


async def survey(page: Page) -> Survey:
    """The frame with the best form, and the text of them all."""
    surveys = [Survey()]
    for frame in page.frames:
        with suppress(PlaywrightError):  # a frame may go away while we look
            if frame.url and (not frame.parent_frame or await (await frame.frame_element()).is_visible()):
                surveys.append(await _survey_frame(frame))
    best = max(surveys[1:] or surveys, key=lambda each: each.merit)
    best.text = "\n".join(each.text for each in surveys)
    return best
