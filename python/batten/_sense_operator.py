"""A Sense's calls as an operator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from batten._nufft_arguments import complex_type, with_last_axes
from batten._nufft_operator import MOST_AXES
from batten._objects import Named
from batten._operators import Arrays, Batching, Collector, Operator, Spec, load_framework
from batten._tracing import framework_of

# Only `adjoint` applies the weights, so `forward` and `adjoint` are not quite each other's.
_ADJOINTS = {"forward": "unweighted_adjoint", "adjoint": "weighted_forward", "normal": "normal"}


@dataclass(frozen=True, eq=False)
class Encode(Operator):
    """Its arguments are the `name` of a Sense's method, and the `token` of its Encoding."""

    is_complex = True

    encoding: Any = None

    def apply(self, data: Any, parameters: Arrays) -> Any:
        Named.find(self.arguments["token"])  # It fails if the maps or the weights have changed.
        return self.encoding.run(self._name(), data, None, self.dtype)

    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec:
        name = self._name()
        image, samples = self.encoding.shape, self.encoding.compiled.samples_shape
        start = samples if name.endswith("adjoint") else image
        end = samples if name.endswith("forward") else image
        return Spec(with_last_axes(data.shape, start, end), self.dtype or data.dtype)

    def batching(self, size: int, data: Spec, with_parameters: bool) -> Batching | None:
        most = max(len(data.shape), len(self.result(data, ()).shape))
        return Batching(self) if most < MOST_AXES else None

    def _name(self) -> str:
        name: str = self.arguments["name"]
        return name if self.input_shape is None else _ADJOINTS[name]


def apply(token: str, name: str, data: Any) -> Any:
    """Call the method `name` of the Sense whose Encoding has that token."""
    collector = Collector(load_framework(framework_of(data) or "torch"))
    data = collector.framework.as_array("data", data)
    complex_type(collector.framework.spec_of(data).dtype, "the data")
    encoding: Any = Named.find(token)
    operator = Encode({"name": name, "token": token}, dtype=encoding.dtype, encoding=encoding)
    return collector.apply(operator, data)
