"""What `where=name:value` matches: a short hash for each pair, so that rows stay narrow."""

from hashlib import blake2b

from app.cases.worklist.items import Item
from app.eventlog.actions import RESOURCE
from app.eventlog.trace import PADDING, as_text


def tags_of(item: Item) -> str:
    tags = [_tag(name, as_text(value)) for name, value in item["attributes"].items()]
    if item["resource"]:
        tags.append(_tag(RESOURCE, item["resource"]))
    return "".join(tags)


def _tag(name: str, value: str) -> str:
    """Its first character is a letter that no hash holds, so that a match cannot straddle two tags."""
    digest = blake2b(f"{name}:{value}".encode(), digest_size=6).hexdigest()
    return chr(ord("g") + int(digest[:2], 16) % 20) + digest[2:]


def readings(pair: str) -> dict[str, str]:
    """The tag for each name that the pair may begin with. A name may hold a colon, and so may a value."""
    colons = (at for at, character in enumerate(pair) if character == ":")
    return {pair[:at]: _tag(pair[:at], pair[at + 1 :].strip(PADDING)) for at in colons}
