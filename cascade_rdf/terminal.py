"""Users' text, made safe to print."""


def visible(text: str) -> str:
    r"""On one line, with no escape code left to command a terminal.

    >>> print(visible("two\nlines\x1b[2J"))
    two\nlines\x1b[2J
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
