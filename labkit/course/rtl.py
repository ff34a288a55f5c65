"""Makes plain Markdown read right to left in JupyterLab, with markup that an untrusted notebook keeps.

`dir="rtl"` alone leaves paragraphs on the left, turns code around, and garbles dates and options.
"""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark").enable("table")
_DIRECTIONAL = re.compile(
    r"(?P<address>\]\([^)]*\))"
    r"|(?P<before>[(«]*)(?P<code>`[^`]+`|(?<![\w-])\d{4}-\d\d-\d\d)(?P<after>[)»،؛.:]*)"
    r"|(?P<between_latin_words>(?<=[A-Za-z*]) ?[·،؛.:](?= [A-Za-z*]))"
)


def right_to_left(markdown: str, language: str) -> str:
    lines = markdown.splitlines()
    tokens = _PARSER.parse(markdown)
    for token, inline in zip(tokens, [*tokens[1:], None], strict=True):
        if token.map is None:
            continue
        first, last = token.map[0], token.map[1] - 1
        if token.type == "fence":
            lines[first] = f'<div dir="ltr">\n\n{lines[first]}'
            lines[last] += "\n\n</div>"
        elif token.type == "table_open":
            lines[first : last + 1] = map(_isolate_code, lines[first : last + 1])
            lines[first + 1] = re.sub(r":?-+:?", "---:", lines[first + 1])
        elif token.type == "heading_open" and inline:
            # The table of contents drops markup, and keeps these two characters.
            lines[first] = f"{token.markup} \u2067{inline.content}\u2069"
        elif token.type == "paragraph_open" and inline:
            start = lines[first].index(inline.content.partition("\n")[0])
            lines[first] = (
                f'{lines[first][:start]}<span style="display:block;text-align:right">{lines[first][start:]}'
            )
            lines[first : last + 1] = map(_isolate_code, lines[first : last + 1])
            lines[last] += "</span>"
    return f'<div dir="rtl" lang="{language}">\n\n' + "\n".join(lines) + "\n\n</div>"


def _isolate_code(line: str) -> str:
    def wrap(match: re.Match[str]) -> str:
        if match["between_latin_words"]:  # or the two would be read as one phrase, from the left
            return f"{match[0]}\u200f"
        # As a block, since a value that is split over two lines is read in the wrong order.
        # Its punctuation goes inside, since a line may break on either side of a block.
        block = '<span style="display:inline-block">{before}<span dir="ltr">{code}</span>{after}</span>'
        return match["address"] or block.format_map(match.groupdict())

    return _DIRECTIONAL.sub(wrap, line)
