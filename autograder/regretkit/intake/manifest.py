"""What a handout knows of the server: its limits on size, and its copies of the released files."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from regretkit.intake.companions import provided_files
from regretkit.intake.sizes import Sizes

MANIFEST_FILE = "regretkit/manifest.json"  # with the kit, which is never handed in


@dataclass
class Manifest:
    sizes: Sizes = field(default_factory=Sizes)
    provided: dict[str, str] = field(default_factory=dict)  # each file's fingerprint

    def is_edited(self, name: str, content: bytes) -> bool:
        return name in self.provided and self.provided[name] != _fingerprint(content)


def manifest_for(release: dict[str, bytes], limits: Sizes) -> dict[str, bytes]:
    sizes = Sizes(*(getattr(limits, each.name) for each in fields(Sizes)))
    provided = {name: _fingerprint(text) for name, text in provided_files(release).items()}
    return {MANIFEST_FILE: json.dumps(asdict(Manifest(sizes, provided)), sort_keys=True).encode()}


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST_FILE).exists():  # an instructor, working on the masters
        return Manifest()
    saved = json.loads((folder / MANIFEST_FILE).read_bytes())
    return Manifest(Sizes(**saved["sizes"]), saved["provided"])


def _fingerprint(content: bytes) -> str:
    """Not of line endings, which git and editors change."""
    return hashlib.sha256(b"\n".join(content.splitlines())).hexdigest()[:16]
