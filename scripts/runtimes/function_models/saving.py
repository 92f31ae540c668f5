"""Saves a function of tensors as a SavedModel."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow as tf


class _Module(tf.Module):  # type: ignore[misc]
    def kept(self, name: str, make: Callable[[], Any]) -> Any:
        if not hasattr(self, name):
            with tf.init_scope():
                setattr(self, name, make())
        return getattr(self, name)

    def weights(self, *shape: int) -> Any:
        return self.kept(f"weights_{shape}", lambda: tf.Variable(tf.random.normal(shape, seed=1)))


def spec(dtype: str, *shape: int | None) -> Any:
    return tf.TensorSpec(shape, dtype)


def floats(*shape: int | None) -> Any:
    return spec("float32", *shape)


class Model(NamedTuple):
    #: With one more parameter than it has inputs, it gets its module first.
    function: Callable[..., Any]
    specs: tuple[Any, ...]

    def write(self, path: Path) -> None:
        function, specs, module = self.function, self.specs, _Module()
        first = [module] if len(inspect.signature(function).parameters) > len(specs) else []
        named = [tf.TensorSpec(it.shape, it.dtype, f"x{n}") for n, it in enumerate(specs)]
        module.serve = tf.function(lambda *inputs: function(*first, *inputs))
        signature = module.serve.get_concrete_function(*named)
        tf.saved_model.save(module, str(path), signatures=signature)


def takes(*specs: Any) -> Callable[[Callable[..., Any]], Model]:
    return lambda function: Model(function, specs)
