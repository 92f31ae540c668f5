"""Models with loops, branches and checks."""

from typing import Any

import tensorflow as tf

from runtimes.function_models.saving import floats, spec, takes


@takes(floats(4))
def newton(x: Any) -> Any:
    root = x + 1
    while tf.reduce_max(tf.abs(root * root - x)) > 0.01:
        root = (root + x / root) / 2
    return root


@takes(floats(None, 4))
def branches(m: Any, x: Any) -> Any:
    return tf.cond(tf.reduce_sum(x) > 0, lambda: x @ m.weights(4, 4), lambda: -x)


@takes(floats(2, 4), spec("int32"))
def experts(x: Any, choice: Any) -> Any:
    return tf.switch_case(choice, [lambda: tf.sin(x), lambda: tf.cos(x), lambda: x * x])


@takes(floats(None, 4))
def mapped_rows(x: Any) -> Any:
    return tf.map_fn(lambda row: row / tf.reduce_max(row), x)


@takes(floats(6, 4))
def moving_average(x: Any) -> Any:
    return tf.scan(lambda mean, row: 0.9 * mean + 0.1 * row, x)


@takes(floats(1, 4))
def greedy_decoder(m: Any, state: Any) -> Any:
    tokens = tf.TensorArray(tf.int64, size=0, dynamic_size=True)
    weights = m.weights(4, 4)
    for step in tf.range(8):
        state = tf.tanh(state @ weights)
        tokens = tokens.write(step, tf.argmax(state, 1))
        if tf.reduce_max(state) > 0.99:
            break
    return tokens.stack()


@takes(floats(1, 4))
def fixed_decoder(m: Any, state: Any) -> Any:
    states = tf.TensorArray(tf.float32, size=5, element_shape=(1, 4))
    weights = m.weights(4, 4)
    for step in tf.range(5):
        state = tf.tanh(state @ weights)
        states = states.write(step, state)
    return states.stack()


@takes(floats(1, 4))
def growing_sequence(x: Any) -> Any:
    return tf.while_loop(
        lambda step, _: step < 4,
        lambda step, rows: (step + 1, tf.concat([rows, rows[-1:] * 2], 0)),
        (0, x),
        shape_invariants=(tf.TensorShape(()), tf.TensorShape((None, 4))),
    )[1]


@takes(floats(None, 4))
def asserted(x: Any) -> Any:
    tf.debugging.assert_non_negative(x, "a negative input")
    return tf.sqrt(x)


@takes(floats(None, 4))
def checked(x: Any) -> Any:
    return tf.debugging.check_numerics(tf.exp(x), "overflow")


@takes(floats(None, 4))
def printing(x: Any) -> Any:
    tf.print("mean", tf.reduce_mean(x))
    return x + 1
