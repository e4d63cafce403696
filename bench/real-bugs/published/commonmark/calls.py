import commonmark


def render(text):
    return commonmark.commonmark(text)
