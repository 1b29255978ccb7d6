"""Trusted mouse and keyboard input. Raw CDP events, sent together, are ten times as quick as a locator."""

import asyncio

from playwright.async_api import CDPSession, Page

from explorer.tasks.agent_reports import Gesture, Input, Point

_HOVER = (("mouseMoved", "none", 0),)
_CLICK = (*_HOVER, ("mousePressed", "left", 1), ("mouseReleased", "left", 1))
# Type, button and click count of each event.
_MOUSE_EVENTS: dict[Gesture, tuple[tuple[str, str, int], ...]] = {
    "hover": _HOVER,
    "unhover": _HOVER,
    "click": _CLICK,
    "dblclick": (*_CLICK, ("mousePressed", "left", 2), ("mouseReleased", "left", 2)),
    "contextmenu": (*_HOVER, ("mousePressed", "right", 1), ("mouseReleased", "right", 1)),
}
_OUTSIDE = Point(-1, -1)


async def _mouse(cdp: CDPSession, point: Point, events: tuple[tuple[str, str, int], ...]) -> None:
    await asyncio.gather(
        *(
            cdp.send(
                "Input.dispatchMouseEvent",
                {"type": kind, "x": point.x, "y": point.y, "button": button, "clickCount": clicks},
            )
            for kind, button, clicks in events
        )
    )


async def finish_gesture(page: Page, cdp: CDPSession, gesture: Gesture, wanted: Input) -> None:
    points = wanted.points
    if wanted.text:
        await page.keyboard.insert_text(wanted.text)
    if wanted.keys:
        for key in wanted.keys:
            await page.keyboard.press(key)
    elif gesture == "scroll" and points:
        wheel = {"type": "mouseWheel", "x": points[0].x, "y": points[0].y, "deltaX": 0, "deltaY": 400}
        await cdp.send("Input.dispatchMouseEvent", wheel)
    elif gesture == "drag" and len(points) == 2:
        # Playwright's mouse also carries out native drag and drop.
        start, end = points
        await page.mouse.move(start.x, start.y)
        await page.mouse.down()
        await page.mouse.move(end.x, end.y, steps=3)
        await page.mouse.move(end.x, end.y + 1)
        await page.mouse.up()
    elif points and gesture in _MOUSE_EVENTS:
        await _mouse(cdp, points[0], _MOUSE_EVENTS[gesture])
        if gesture == "unhover":
            await _mouse(cdp, _OUTSIDE, _HOVER)
