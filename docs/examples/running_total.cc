#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op.h"

REGISTER_OP("Example>RunningTotal")
    .Input("values: T")
    .Output("totals: T")
    .Attr("T: {float, double, int64}")
    .Attr("window: int >= 1 = 3")
    .Attr("edge: {'shrink', 'zero'} = 'shrink'")
    .SetShapeFn(tensorflow::shape_inference::UnchangedShape)
    .Doc(R"doc(
Adds up each element and those just before it.

Unlike `Cumsum`, it forgets elements that have left the window.

values: A vector.
totals: One sum for each element of `values`.
window: How many elements each sum covers.
edge: What a sum does where its window starts before the vector.
)doc");
