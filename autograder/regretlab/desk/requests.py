"""What every request to the desk says."""

import msgspec


class Request(msgspec.Struct, kw_only=True):
    """`page` tells one open page from another."""

    assignment: str
    task: str = ""
    page: str = ""
    marker: str = ""
