"""A ``tf-graph`` body, which may hold weights and hidden strings, as doctrees refer to it."""

from typing import NamedTuple

from sphinxext.tfops.cache import digest, keep, private_folder, recall
from sphinxext.tfops.errors import InputError


class Body(NamedTuple):
    key: str
    #: Only where the private cache can't be written.
    own_text: str | None = None

    @classmethod
    def of(cls, text: str) -> "Body":
        body = cls(digest(text))
        keep(private_folder(), body.key, text)
        return body if body.exists() else cls(body.key, text)

    def exists(self) -> bool:
        return self._find() is not None

    def text(self) -> str:
        if (text := self._find()) is None:
            raise InputError("the cache was deleted during the build; build again")
        return text

    def _find(self) -> str | None:
        return self.own_text or recall(private_folder(), self.key)
