"""Our own Markdown as a tree that the page builds element by element. No HTML is ever sent."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.rooms.markdown import line_by_line

# A string, or [tag, attributes, child, ...].
Node = str | list[Any]

# A notice may hold a model's words, such as a council's answer, and a link would hide where it leads.
_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(line_by_line)
_parser.disable(["image", "link", "autolink", "reference"])
# A report escapes what it quotes, so its links are our own. They lead to a platform; only their labels stay.
_report_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_report_parser.disable(["image", "autolink", "reference"]).use(line_by_line)


def tree(markdown: str) -> list[Node]:
    return _children(SyntaxTreeNode(_parser.parse(markdown)))


def report_tree(markdown: str) -> list[Node]:
    return _children(SyntaxTreeNode(_report_parser.parse(markdown)))


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [node for child in parent.children for node in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    match node.type:
        case "text":
            return [node.content] if node.content else []
        case "softbreak" | "hardbreak":  # In chat a line break is a line break.
            return [["br", {}]]
        case "code_inline":
            return [["code", {}, node.content]]
        case "fence" | "code_block":
            return [["pre", {}, node.content]]
        case "inline" | "link":
            return _children(node)
    return _children(node) if node.hidden else [[node.tag, {}, *_children(node)]]
