"""One Markdown page to HTML. The markup itself is in page.html.jinja and parts.html.jinja."""

import base64
import re
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_alias

from .. import FOLDER, PAGES, experiments, proofs
from ..experiments._canvas import PALETTE, svg
from . import _mathml, file_name

_FONT = Path(__file__).parent / "font" / "math.woff"
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(inline=_mathml.inline, displayed=_mathml.displayed, svg=svg)
_parts: Any = _templates.get_template("parts.html.jinja").module


def _title(page: Path) -> str:
    return page.read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


class _Renderer(RendererHTML):
    """Each method renders the Markdown token of its name. `env` has the page and its displays."""

    def fence(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        language, *_ = tokens[idx].info.split() or ["text"]
        if language == "math":
            display = next(env["displays"])
            if display.faults:
                raise ValueError(f"this equation does not hold: {display.faults[0]}")
            return str(_parts.display(display))
        lexer, formatter = get_lexer_by_alias(language), HtmlFormatter(nowrap=True)
        return str(_parts.code(highlight(tokens[idx].content, lexer, formatter).splitlines()))

    def image(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        """A figure's file has its own themes. Without them it follows the page's."""
        drawing = (FOLDER / tokens[idx].attrs["src"]).read_text(encoding="utf-8")
        return str(_parts.figure(re.sub("<style>.*?</style>", "", drawing), tokens[idx].content))

    def html_block(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        html: str = tokens[idx].content
        if match := re.match(r"<!-- slider (\w+) -->", html):
            return str(_parts.slider(getattr(experiments.of(env["page"]), match[1])()))
        return "" if "<sub>" in html else html  # `fence` has put marks in place of the captions.

    def text(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        """Chinese is marked as such, or a browser may set it in a Japanese font."""
        text = super().text(tokens, idx, options, env)
        return re.sub(r"[\u3000-\u9fff].*", r'<span lang="zh">\g<0></span>', text)

    def link_open(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        link = tokens[idx].attrs
        link["href"] = re.sub(r"^[\w-]+\.md", lambda page: file_name(Path(page[0])), link["href"])
        return self.renderToken(tokens, idx, options, env)

    def table_open(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        return '<div class="table"><table>'

    def table_close(self, tokens: Any, idx: int, options: Any, env: Any) -> str:
        return "</table></div>"


_markdown = MarkdownIt("commonmark", {"typographer": True}, renderer_cls=_Renderer)
_markdown.enable(["table", "smartquotes"])
_markdown.use(anchors_plugin, min_level=2, max_level=4)
_markdown.use(dollarmath_plugin, renderer=lambda latex, _: _mathml.inline(latex.strip("`")))


def _keep_together(match: re.Match[str]) -> str:
    """Browsers would let a comma wrap away from the formula before it."""
    return f'<span class="together">{match[0]}</span>' if match[2] else match[0]


def render(page: Path) -> str:
    """The whole HTML document for one page."""
    text = re.sub(r"(?m)^Next: .*$", "", page.read_text(encoding="utf-8"))  # The site has its own.
    displays = iter(proofs.chapters().get(page.name, []))
    body = _markdown.render(text, {"page": page, "displays": displays})
    body = re.sub(r'(<span class="math inline">.*?</span>)([,.:;]?)', _keep_together, body)
    body = re.sub(r'<p>(?=<span class="figure")', '<p class="figures">', body)
    sections = re.findall(r'<h2 id="(.*?)">(.*?)</h2>', body)
    return _templates.get_template("page.html.jinja").render(
        pages=[(file_name(page), _title(page)) for page in PAGES],
        here=PAGES.index(page),
        sections=[(anchor, Markup(title)) for anchor, title in sections],
        body=Markup(body),
        palette=PALETTE,
        font=base64.b64encode(_FONT.read_bytes()).decode(),
    )
