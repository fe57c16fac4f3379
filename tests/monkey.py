"""Seeded random use of the real dashboard, for the browser tests and the soak benchmark."""

import random
from urllib.request import urlopen

import numpy as np
from PIL import Image

# Buttons that leave the page's ordinary state, or that take long by design.
_BUTTONS = (
    "button:visible:not([data-download], [data-deck], [data-command], [data-play], :disabled)"
    ":not([data-action='script'], [data-action*='delete'], dialog *)"
)
_TYPED = [
    "",
    "0",
    "-1",
    "1e-12",
    "0.5",
    "3",
    "25",
    "200",
    "1e308",
    "nan",
    "auto",
    "1,2",
    "<b>x",
    "٣",
]
_FORMULAS = ["sin(9*x)", "abs(x-.5)", "1/x", "exp(-d)", "1/(1+d^2)", "cos(d)", "sin(", "x*y"]
_MANGLED = [
    "%",
    "%00",
    "&&",
    "=",
    "&step=1e9",
    "&zoom=0,0,0,0",
    "&n=-1",
    "&view=%3Cb%3E",
    "&deck=x",
    "&focus=fit-nothing",
    "&held=n%3D30",
    "&edits=drop+9999",
]
# Other tabs can change what these show, and they catch up when the user comes back to them.
_SHARED_PAGES = ("/sweep", "/paper", "/scenes")
_KEYS = ["ArrowRight", "ArrowLeft", "Home", "End", "Shift+ArrowRight", "Tab", "Escape"]
_KEYS += ["Digit0", "Digit1", "Digit2", "Shift+Digit3"]
# Holds back the next few replies, each by its own time, so that they can overtake each other.
_SLOW_DOWN = """(delays) => {
    const usual = (window.usualFetch ??= fetch);
    window.fetch = async (...request) => {
        const [delay, reply] = [delays.pop() ?? 0, await usual(...request)];
        return new Promise((done) => setTimeout(done, delay, reply));
    };
}"""
_HASTILY = """async (e) => {
    for (const u of SHARES) {
        e.value = e.options?.[Math.floor(u * e.length)].value ?? Math.round(u * e.max);
        e.dispatchEvent(new Event("input", {bubbles: true}));
        await new Promise((done) => setTimeout(done, 30));
    }
    e.dispatchEvent(new Event("change", {bubbles: true}));
}"""

_SHOWN = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = all("main [data-text]").map((text) => [text.dataset.text, text.textContent]);
    const cards = all("[data-figure]").filter((card) => card.checkVisibility());
    return Object.fromEntries([...texts, ...cards.flatMap((card) => {
        const labels = all(`[data-figure=${card.dataset.figure}] :is(.drawing span, text)`);
        const canvas = card.querySelector("canvas");
        const words = labels.filter((e) => e.checkVisibility()).map((e) => e.textContent).sort();
        return [
            [`${card.dataset.figure}'s words`, [card.ariaLabel, ...words]],
            [`${card.dataset.figure}'s canvas`, canvas.checkVisibility() && canvas.toDataURL()],
        ];
    })]);
}"""
_HAS_MESSAGE = (
    """() => [...document.querySelectorAll(".error, #problem")].some((e) => e.textContent)"""
)


def _alike(old, new):
    """The browser may place a straight line an eighth of a pixel off in a first picture."""
    if old == new or not all(str(one).startswith("data:image") for one in (old, new)):
        return old == new
    first, second = (np.array(Image.open(urlopen(url)).convert("RGBa"), int) for url in (old, new))
    return first.shape == second.shape and np.abs(first - second).max() <= 40


class Monkey:
    def __init__(self, tabs, seed, addresses):
        self.tabs, self.rng, self.addresses = tabs, random.Random(seed), addresses

    def act(self, patient=False):
        """One action in one tab, without waiting for its result.

        If `patient`, it first lets that tab settle, so that a seed always takes the same course.
        """
        tab = self.rng.choice(self.tabs)
        page = (tab.settle() if patient else tab).page
        actions = {
            self._slide: 5,
            self._select: 5,
            self._type: 4,
            self._click: 5,
            self._tick: 2,
            self._key: 2,
            self._point: 2,
            self._unfold: 1,
            self._navigate: 2,
            self._mangle: 1,
            self._formula: 2,
            self._double_click: 2,
            self._slow_down: 2,
            self._hurry: 4,
            self._back: 1,
        }
        self.rng.choices(list(actions), list(actions.values()))[0](page)

    def stale_parts(self, tab, fresh):
        """Where `tab` differs from its own address opened anew in `fresh`; None if unknowable."""
        tab.page.mouse.move(0, 0)
        if any(path in tab.page.url for path in _SHARED_PAGES):
            tab.page.evaluate("dispatchEvent(new Event('focus'))")
        tab.page.wait_for_timeout(600)
        if tab.page.get_attribute("body", "data-status") == "waiting":
            return None
        # Beside a bad value stands the last good picture, which the address does not hold.
        if tab.settle().page.evaluate(_HAS_MESSAGE):
            return None
        fresh.open(tab.page.url.removeprefix(tab.url)).page.wait_for_timeout(200)
        old, new = tab.page.evaluate(_SHOWN), fresh.page.evaluate(_SHOWN)
        return [
            f"{tab.page.url}: {part} is {old.get(part)!r:.150}, not {new.get(part)!r:.150}"
            for part in old | new
            if not _alike(old.get(part), new.get(part))
        ]

    def _on(self, page, selector, script):
        """Run `script(element, u)` on a random match, with u uniform or an extreme."""
        u = self.rng.choice([0, 0.999, self.rng.random(), self.rng.random(), self.rng.random()])
        page.locator(selector).evaluate_all(
            f"(all, [k, u]) => all.length && ({script})(all[Math.floor(k * all.length)], u)",
            [self.rng.random(), u],
        )

    def _enter(self, page, selector, value):
        events = (
            "['input', 'change'].forEach((n) => e.dispatchEvent(new Event(n, {bubbles: true})))"
        )
        self._on(page, selector, f"(e, u) => {{ e.value = {value}; {events} }}")

    def _slide(self, page):
        self._enter(page, "[type=range]:visible", "Math.round(u * e.max)")

    def _select(self, page):
        self._enter(page, "select:visible", "e.options[Math.floor(u * e.length)]?.value")

    def _type(self, page):
        self._enter(page, "[type=text]:visible", repr(self.rng.choice(_TYPED)))

    def _click(self, page):
        self._on(page, _BUTTONS, "(e) => e.click()")

    def _double_click(self, page):
        click = "e.dispatchEvent(new MouseEvent('click', {detail, bubbles: true}))"
        self._on(page, _BUTTONS, f"(e) => [1, 2].forEach((detail) => {click})")

    def _formula(self, page):
        self._enter(page, "select:visible:has([data-formula])", "''")
        self._enter(page, ".formula input:visible", repr(self.rng.choice(_FORMULAS)))

    def _slow_down(self, page):
        page.evaluate(_SLOW_DOWN, [self.rng.choice([0, 50, 450]) for _ in range(4)])

    def _hurry(self, page):
        """Three values of one control, each before the slow reply to the last."""
        self._slow_down(page)
        shares = [self.rng.uniform(0, 0.6) for _ in range(3)]
        self._on(
            page, "aside :is([type=range], select):visible", _HASTILY.replace("SHARES", str(shares))
        )

    def _back(self, page):
        before = "navigation.entries()[navigation.currentEntry.index - 1]"
        page.evaluate(f"{before}?.sameDocument && history.back()")
        page.wait_for_timeout(100)

    def _tick(self, page):
        self._on(page, "[type=checkbox]:visible", "(e) => e.click()")

    def _unfold(self, page):
        self._on(page, "aside summary:visible", "(e) => e.click()")

    def _key(self, page):
        page.keyboard.press(self.rng.choice(_KEYS))

    def _point(self, page):
        x, y = self.rng.uniform(300, 1200), self.rng.uniform(130, 690)
        page.mouse.move(x, y)
        if page.evaluate(
            "([x, y]) => !!document.elementFromPoint(x, y)?.closest('.stage')", [x, y]
        ):
            page.mouse.down()
            page.mouse.move(x + self.rng.choice([0, 30]), y + self.rng.choice([0, 20]))
            page.mouse.up()

    def _navigate(self, page):
        self._on(page, "nav a", "(e) => e.click()")

    def _mangle(self, page):
        origin, address = self.tabs[0].url, self.rng.choice(self.addresses)
        query = address.index("?") + 1
        cut = self.rng.randrange(query, len(address) + 1)
        page.goto(origin + address[:cut] + self.rng.choice(_MANGLED) + address[cut:])
        page.wait_for_selector("[data-page]")
