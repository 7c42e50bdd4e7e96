"""Reading a page as its reader sees it."""

from bs4 import BeautifulSoup


def select(page, selector):
    return BeautifulSoup(page, "html.parser").select(selector)


def texts(page, selector):
    return [" ".join(element.text.split()) for element in select(page, selector)]


def url_of(thread):
    return f"/threads/{thread['id']}/"
