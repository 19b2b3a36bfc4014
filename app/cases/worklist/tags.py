"""What `where=name:value` matches: a short hash for each pair, so that rows stay narrow."""

from hashlib import blake2b

from app.cases.worklist.items import Item
from app.eventlog.trace import as_text

RESOURCE = "resource"


def tags_of(item: Item) -> str:
    pairs = [f"{name}:{as_text(value)}" for name, value in item["attributes"].items()]
    if item["resource"]:
        pairs.append(f"{RESOURCE}:{item['resource']}")
    return "".join(map(tag, pairs))


def tag(pair: str) -> str:
    """Its first character is a letter that no hash holds, so that a match cannot straddle two tags."""
    digest = blake2b(pair.encode(), digest_size=6).hexdigest()
    return chr(ord("g") + int(digest[:2], 16) % 20) + digest[2:]


def names_in(pair: str) -> list[str]:
    """A name may hold a colon, as `org:group` does, and so may a value."""
    return [pair[:at] for at, character in enumerate(pair) if character == ":"]
