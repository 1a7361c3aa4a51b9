"""A build hook that leaves out optional packages on a system where they have no wheel.

Without it the whole install would fail there. An environment marker cannot tell musl from glibc,
nor a 32-bit Python from a 64-bit one.
"""

import re
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.requirements import Requirement
from packaging.tags import platform_tags

_HAS_ONNXRUNTIME = re.compile("(manylinux_2_27|macosx_13_0|win)_(x86_64|amd64|aarch64|arm64)")
_LACKS_TREE_SITTER = "musllinux_1_2_aarch64"  # which reads Templater's tags


class OnlyWheels(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        tags, left_out = set(platform_tags()), set[str]()
        if not any(map(_HAS_ONNXRUNTIME.fullmatch, tags)):
            left_out |= {_name(one) for one in metadata["optional-dependencies"]["meaning"]}
        if _LACKS_TREE_SITTER in tags:
            left_out.add("tree-sitter")
        wanted = metadata["dependencies"]
        metadata["dependencies"] = [one for one in wanted if _name(one) not in left_out]


def _name(requirement: str) -> str:
    return Requirement(requirement).name
