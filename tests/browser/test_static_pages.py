"""The pages of `labkit html`, on a phone."""

import pytest

from labkit.course.site import publish

TOO_WIDE = """() => {
    document.querySelectorAll('details').forEach(fold => fold.open = true);
    const cut = [...document.querySelectorAll('html, pre, figure, div')]
        .filter(part => part.scrollWidth > part.clientWidth + 1);
    const shrunk = [...document.querySelectorAll('img')].filter(
        image => image.clientWidth < 0.7 * (image.getAttribute('width') ?? image.naturalWidth));
    return [...cut, ...shrunk].map(part => (part.alt || part.innerText).slice(0, 60));
}"""


@pytest.fixture
def phone(chromium):
    page = chromium.new_page(viewport={"width": 390, "height": 844})
    yield page
    page.close()


def test_nothing_scrolls_sideways_or_shrinks_past_reading(phone, tmp_path):
    pages = sorted(publish(tmp_path).parent.glob("*/*.html"))
    assert pages
    for page in pages:
        phone.goto(page.as_uri())
        assert phone.evaluate(TOO_WIDE) == [], page


def test_a_prediction_hides_its_answer_until_it_is_opened(phone, tmp_path, language):
    phone.goto((publish(tmp_path).parent / language / "02-identity-and-provenance.html").as_uri())
    output = phone.get_by_text("['Customers may return an order within 41 days")
    comment = phone.get_by_text({"en": "It says 41 days", "fa": "۴۱ روز؛ و هنوز"}[language])
    assert not output.is_visible() and not comment.is_visible()
    assert phone.get_by_text("14 days 60acc36e").is_visible(), "nobody is asked to predict a hash"
    phone.locator("summary").first.click()
    assert output.is_visible() and comment.is_visible()
