"""A build hook that leaves out the `meaning` packages on a system with no wheel of onnxruntime.

Without it the whole install would fail there. An environment marker cannot tell musl from glibc,
nor a 32-bit Python from a 64-bit one.
"""

import re
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags

_WHEELS = re.compile("(manylinux_2_27|macosx_13_0|win)_(x86_64|amd64|aarch64|arm64)")


class KeywordsOnly(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        if not any(map(_WHEELS.fullmatch, platform_tags())):
            names = {Requirement(one).name for one in metadata["optional-dependencies"]["meaning"]}
            metadata["dependencies"] = [
                one for one in metadata["dependencies"] if Requirement(one).name not in names
            ]
