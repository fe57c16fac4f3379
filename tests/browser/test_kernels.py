from pestolab_dashboard.pages.kernels.options import VIEW


def titles(tab):
    figures = tab.page.locator("[data-figure]:visible").all()
    return [figure.get_attribute("aria-label") for figure in figures]


def test_every_view_fits_the_screen_with_its_formulas(tab):
    tab.open("/kernels")
    seen = set()
    for label in VIEW.options.values():
        shown = titles(tab.click(label))
        assert len(shown) >= 3 and seen.isdisjoint(shown)
        seen.update(shown)
        assert tab.page.locator("math:visible").count() >= 2
        assert tab.page.evaluate("document.querySelector('math') instanceof MathMLElement")
        overflowing = tab.page.evaluate(
            """[...document.querySelectorAll("html, aside, main, .summary")]
                .filter(e => e.scrollHeight > e.clientHeight || e.scrollWidth > e.clientWidth)
                .map(e => e.tagName)"""
        )
        assert overflowing == []


def test_points_come_and_go_by_mouse_and_keyboard(tab):
    tab.open("/kernels?points=none")
    tab.page.mouse.click(*tab.position("first", 0.5, 2))
    x, y = map(float, tab.settle().query["points"].split(":"))
    assert abs(x - 0.5) < 0.01 and abs(y - 2) < 0.1
    assert tab.text("headline").startswith("The mean has norm")
    tab.page.mouse.click(*tab.position("first", x, y))
    assert tab.settle().query["points"] == "none"

    tab.type("points", "0.2:1, 0.7:-1").click("Remove last")
    assert tab.query["points"] == "0.2:1"
    assert "With probability 95%" in tab.choose("guarantee", "band").text("headline")
    assert "pairs like" in tab.type("points", "<b>").page.text_content("#error-points")


def test_the_convention_set_last_stays_put(tab):
    tab.open("/kernels?view=mercer&shape=3").type("lengthscale", "0.1").choose("kernel", "gaussian")
    assert "shape" not in tab.query
    assert tab.page.input_value("#control-shape") == "7.071"
    assert tab.text("headline").startswith("10 terms hold 99.5%")
    tab.type("shape", "5")
    assert "lengthscale" not in tab.query
    assert tab.page.input_value("#control-lengthscale") == "0.1414"

    tab.page.check('[data-tick="matern32"]')
    assert "Matérn 3/2" in tab.settle().page.inner_text('[data-figure="first"] .legend')


def test_features_and_evaluations(tab, tmp_path):
    tab.open("/kernels?view=bochner").type("features", "50")
    assert tab.text("headline").endswith("1/√(2M) is 0.100.")
    assert "no frequency sampler" in tab.choose("kernel", "wendland2").text("headline")
    assert not tab.page.is_visible("#control-features")
    tab.click("Information gain").type("evaluations", "30")
    assert tab.text("headline").startswith("30 evenly spaced values")
    assert tab.download("pdf", tmp_path).read_bytes().startswith(b"%PDF")


def test_links_to_and_from_explore_carry_the_setting(tab):
    stop = tab.open("/?function=peaks&n=169&shape=6").text("headline").split(":")[0]
    tab.page.click('[data-action="kernels"]')
    assert tab.settle().text("headline").startswith(stop)
    stop = tab.type("noise", "0.3").text("headline").split(".")[0]
    assert tab.click("Open in Explore").text("headline").startswith(stop)
    assert tab.query == {"function": "peaks", "n": "169", "shape": "6", "noise": "0.3"}


def follow(tab, title):
    tab.page.locator("nav").get_by_role("link", name=title).click()
    tab.page.wait_for_selector(f".page.{title.lower()}")
    return tab.settle()


def test_the_top_bar_carries_a_formula_there_and_back(tab):
    follow(tab.open("/?dimension=1&function=sin(7*x)&shape=6"), "Kernels").click("Why this step?")
    assert "of 40 nodes" in tab.text("headline") and tab.text("nodes") == "1-D"
    tab.page.select_option("#control-kernel", label="Formula…")
    tab.page.fill("#formula-kernel", "1/(1+d^4)")
    tab.page.get_by_text("not positive definite in 1-D").wait_for()
    stop = tab.type("kernel", "2/(1+d^2)").text("headline").split(".")[0]
    assert tab.page.is_visible("#part-typeset-kernel math")
    assert stop in follow(tab, "Explore").text("headline")
    given = {"dimension": "1", "function": "sin(7*x)", "shape": "6", "kernel": "2/(1+d^2)"}
    assert tab.query == given


def test_the_top_bar_carries_a_lengthscale_as_its_shape(tab):
    assert follow(tab.open("/kernels?lengthscale=0.25"), "Explore").query == {"shape": "4"}
    assert follow(tab.type("shape", "5"), "Kernels").query == {"shape": "5"}
