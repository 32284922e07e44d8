"""Text for people: counts, and users' text made safe to print."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "clip"), counted(2066, "clip")
    ('1 clip', '2,066 clips')
    """
    return f"{count:,} {noun}{'s' * (count != 1)}"


def visible(text: str) -> str:
    r"""On one line, with no escape code left to command a terminal.

    >>> print(visible("two\nlines\x1b[2J"))
    two\nlines\x1b[2J
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
