"""Explanations with known parts, and a reader for the markup that is made of them."""

from html.parser import HTMLParser

from foveal.reports.explanation import Contribution, Explanation

HOSTILE = [
    "<script>window.broken=1</script>",
    "</title></text></svg><img src=x onerror='window.broken=1'>",
    '" onmouseover="window.broken=1',
    "]]><!--{{ 7*7 }}&amp;",
    "bell\x07null\x00line\nturn\u202e",
    "lone\ud800",
    "long" * 5000,
]


def hostile(number):
    return f"{HOSTILE[number % len(HOSTILE)]}{number}"


def small_field(id="A"):
    field = (
        Contribution(id, 0, None, 0.5),
        Contribution("B", 1, id, 0.0, relay=True),
        Contribution("C", 2, "B", 1.25, "yes"),
        Contribution("D", 1, id, -0.5, "no"),
    )
    return Explanation(
        id, "yes", "fraud", 1.75, 0.25, field, {"trees": 0.25},
        columns={"age": 0.4}, probability=0.91,
    )  # fmt: skip


def whole_graph(amounts, edges=(), smiles=None, name=str):
    field = tuple(Contribution(name(n), None, None, one) for n, one in enumerate(amounts))
    edges = tuple((name(first), name(second)) for first, second in edges)
    total = float(sum(amounts))
    return Explanation(name(0), total, "y", total, 0.0, field, {}, True, edges=edges, smiles=smiles)


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self._text = set(), set(), []
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self._text.append(data)

    @property
    def text(self):
        return " ".join("".join(self._text).split())
