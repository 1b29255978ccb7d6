"""Handlers are found however they were bound, and fired with trusted input."""

import pytest

from tests.sites.cases import crawl_cases


def listener(name, event, markup="<div id=it style='width:200px;height:60px'>Thing</div>"):
    return f"{markup}<script>$id('it').addEventListener('{event}', trusted('{name}'))</script>"


CASES = {
    "listener": listener("listener", "click"),
    "inline": "<span onclick=\"trusted('inline')(event)\">Thing</span>",
    "property": "<p id=it>Thing</p><script>$id('it').onclick = trusted('property')</script>",
    "scheme": "<a href=\"javascript:void got('scheme')\">Thing</a>",
    "container": """<ul id=list><li>One</li><li>Two</li><li>Three</li></ul><script>
        $id('list').onclick = (e) => e.target.textContent.length == 5 && got('container')</script>""",
    "closest": """<p>Text</p><div class=card><b>Card</b></div><script>
        document.addEventListener('click', (e) => e.target.closest('.card') && got('closest'))</script>""",
    "dataset": """<span data-go=dataset>Thing</span><script>
        addEventListener('click', (e) => e.target.dataset.go && got(e.target.dataset.go))</script>""",
    "double": listener("double", "dblclick"),
    "menu": listener("menu", "contextmenu"),
    "hover": listener("hover", "mouseenter"),
    "unhover": listener("unhover", "mouseleave"),
    "pointer": listener("pointer", "pointerup"),
    "focus": listener("focus", "focus", "<input id=it>"),
    "blur": listener("blur", "blur", "<input id=it>"),
    "input": listener("input", "input", "<input id=it>"),
    "keyup": listener("keyup", "keyup", "<input id=it>"),
    "change": listener("change", "change", "<input id=it>"),
    "wheel": listener("wheel", "wheel"),
    "touch": "<p ontouchstart=\"got('touch')\">Thing</p>",
    "hold": """<p id=it>Thing</p><script>let timer;
        $id('it').onmousedown = () => timer = setTimeout(() => got('hold'), 800);
        $id('it').onmouseup = () => clearTimeout(timer)</script>""",
    "enter": "<input onkeydown=\"event.key == 'Enter' && this.value && trusted('enter')(event)\">",
    "shortcut": """<script>document.addEventListener('keydown',
        (e) => e.ctrlKey && e.key == 'k' && trusted('shortcut')(e))</script>""",
    "option": """<select onchange="this.value == 'west' && trusted('option')(event)">
        <option>north<option>east<option>south<option>west</select>""",
    "scroll": """<div style='height:5000px'>News</div><script>addEventListener('scroll',
        (e) => scrollY + innerHeight > 4900 && trusted('scroll')(e))</script>""",
    "box": """<div id=it style='height:50px;overflow:auto'><div style='height:900px'></div></div><script>
        $id('it').onscroll = (e) => e.target.scrollTop > 800 && got('box')</script>""",
    "lazy": """<div style='height:3000px'></div><p id=it>Thing</p><div style='height:3000px'></div><script>
        new IntersectionObserver(([seen]) => seen.isIntersecting && link('lazy')).observe($id('it'))</script>""",
    "drag": """<p draggable=true ondragstart="event.dataTransfer.setData('text', 'drag')">Card</p>
        <div style='height:90px' ondragover='event.preventDefault()'
        ondrop="trusted(event.dataTransfer.getData('text'))(event)">Lane</div>""",
    "timer": "<script>setTimeout(() => link('timer'), 45000)</script>",
    "idle": "<script>setTimeout(() => got('idle'), 3600000)</script>",
    "countdown": """<script>let left = 5; setInterval(() => --left || link('countdown'), 1000)</script>""",
    "debounce": """<input id=it><script>let last; $id('it').oninput = () => { last = Date.now();
        setTimeout(() => Date.now() - last >= 800 && got('debounce'), 800) }</script>""",
    "punctual": """<button id=it>Go</button><script>const wait = (left) => { const start = Date.now();
        setTimeout(() => Date.now() - start >= 500 && (left ? wait(left - 1) : got('punctual')), 500) };
        $id('it').onclick = () => wait(9)</script>""",
    "stamp": """<script>setTimeout(() => { show('<button id=it>Go</button>'); const bound = performance.now();
        $id('it').onclick = (e) => e.timeStamp >= bound && got('stamp') }, 2000)</script>""",
    "rebound": "<button onclick=\"this.onclick = () => got('rebound')\">Go</button>",
    "transition": """<p id=it style='transition:opacity 20s'
        onclick='this.style.opacity=0.5'>Thing</p><script>
        $id('it').addEventListener('transitionend', () => link('transition'))</script>""",
    "dialogs": "<button onclick=\"alert('Hello'); prompt('Name?') && got('dialogs')\">Go</button>",
    "stays": """<button onclick="location = at('elsewhere')">First</button>
        <button onclick="window.pressed = true; location.replace(at('again'))">Second</button>
        <button onclick="window.pressed && got('stays')">Third</button>""",
    "thrice": """<button onclick="++window.n == 3 ? got('thrice') : $id('n').append('x')">Tap</button>
        <p id=n></p><script>window.n = 0</script>""",
    "parting": "<script>addEventListener('pagehide', () => got('parting'))</script>",
}


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return crawl_cases(CASES, tmp_path_factory.mktemp("events"))[1]


@pytest.mark.parametrize("name", CASES)
def test_the_request_behind_the_handler_is_found(log, name):
    assert f"GET /got/{name}" in log.kept


def test_navigations_are_recorded_with_their_action(log):
    assert {"GET /got/elsewhere", "GET /got/again"} <= set(log.kept)
    assert log.query("SELECT steps FROM requests WHERE url LIKE '%elsewhere'") == [("[\"click 'First'\"]",)]
