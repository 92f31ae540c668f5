"""The calls by which the public Python functions are traced."""

#: Placeholders that the calls may use: name → dtype and shape.
TENSORS = {
    "x": ("float32", [2, 2]),
    "vague": ("float32", None),
    "batch": ("float32", [2, 2, 2]),
    "row": ("float32", [2]),
    "real": ("float32", []),
    "c": ("complex64", [2, 2, 2]),
    "b": ("bool", [2]),
    "i": ("int32", [2]),
    "n": ("int32", []),
    "pairs": ("int32", [2, 2]),
    "wide": ("int64", [2]),
    "classes": ("int64", [2, 1]),
    "places": ("int64", [2, 2]),
    "texts": ("string", [2]),
    "text": ("string", []),
    "pixels": ("uint8", [4, 4, 3]),
    "line": ("float32", [1, 4, 3]),
    "image": ("float32", [1, 4, 4, 3]),
    "volume": ("float32", [1, 4, 4, 4, 3]),
    "taps1": ("float32", [1, 3, 3]),
    "taps2": ("float32", [1, 1, 3, 3]),
    "taps3": ("float32", [1, 1, 1, 3, 3]),
    "boxes": ("float32", [2, 4]),
}

#: Arguments → the functions, without "tf.", that take them. `python_traces.py` adds three inputs.
#: A function that stands twice makes another op in each form, and its usual form comes first.
CALLS = {
    "x": """abs acos acosh asin asinh atan atanh cos cosh exp floor negative round sigmoid sign sin
        sinh sqrt square tan tanh argmax argmin cumsum math.cumprod math.cumulative_logsumexp
        math.bessel_i0 math.bessel_i0e math.bessel_i1 math.bessel_i1e math.ceil math.digamma
        math.erf math.erfc math.erfinv math.expm1 math.is_finite math.is_inf math.is_nan math.lgamma
        math.log math.log1p math.ndtri math.reciprocal math.rint math.rsqrt math.softplus
        math.special.bessel_j0 math.special.bessel_j1 math.special.bessel_k0 math.special.bessel_k0e
        math.special.bessel_k1 math.special.bessel_k1e math.special.bessel_y0 math.special.bessel_y1
        math.special.dawsn math.special.expint math.special.fresnel_cos math.special.fresnel_sin
        math.special.spence reduce_sum reduce_mean reduce_max reduce_min reduce_prod
        math.reduce_euclidean_norm math.reduce_std reduce_logsumexp nn.top_k nn.softmax
        nn.log_softmax nn.softsign nn.elu nn.relu nn.relu6 nn.selu nn.leaky_relu nn.l2_loss nn.gelu
        nn.l2_normalize nn.isotonic_regression linalg.cholesky linalg.det linalg.diag
        linalg.diag_part linalg.eig linalg.eigh linalg.eigvals linalg.eigvalsh linalg.inv linalg.lu
        linalg.qr linalg.slogdet linalg.sqrtm linalg.svd linalg.tensor_diag linalg.tensor_diag_part
        transpose linalg.matrix_transpose identity stop_gradient guarantee_const squeeze unstack
        strings.as_string io.serialize_tensor random.shuffle fingerprint""",
    "vague": "shape size rank zeros_like ones_like",
    "[vague, vague]": "shape_n",
    "[1.0]": "constant",
    "": "no_op timestamp",
    "x, x": """add subtract multiply divide realdiv truediv pow atan2 maximum minimum equal
        not_equal greater greater_equal less less_equal math.divide_no_nan math.multiply_no_nan
        math.floormod math.floordiv truncatediv truncatemod math.igamma math.igammac math.nextafter
        math.polygamma math.squared_difference math.xdivy math.xlog1py math.xlogy math.zeta complex
        matmul linalg.solve linalg.triangular_solve linalg.banded_triangular_solve searchsorted
        nn.softmax_cross_entropy_with_logits""",
    "batch, batch": "matmul",
    "x, x, side='right'": "searchsorted",
    "x, x, fast=False": "linalg.lstsq",
    "x, x, x": "math.betainc",
    "[x, x]": "add_n stack identity_n",
    "[x, x], 0": "concat",
    "x, 1": "expand_dims math.approx_max_k math.approx_min_k approx_top_k random.categorical",
    "x, 2": "split",
    "x, [1, 1]": "split tile",
    "x, [0]": "reverse",
    "x, 1, 0": "roll linalg.band_part",
    "x, [2, 2]": "ensure_shape",
    "x, i": """reshape broadcast_to gather gather_nd nn.embedding_lookup math.segment_sum
        math.segment_max math.segment_mean math.segment_min math.segment_prod""",
    "variable, i": "gather gather_nd nn.embedding_lookup",
    "x, i, 2": """math.unsorted_segment_sum math.unsorted_segment_max math.unsorted_segment_min
        math.unsorted_segment_prod dynamic_partition""",
    "x, i, i": "slice strided_slice sparse.segment_sum sparse.segment_mean sparse.segment_sqrt_n",
    "x, i, i, 2": "sparse.segment_sum sparse.segment_mean sparse.segment_sqrt_n",
    "x, i, 1": "reverse_sequence",
    "x, pairs": "pad",
    "x, pairs, constant_values=1.0": "pad",
    "x, pairs, 'REFLECT'": "pad",
    "x, row": "linalg.matvec nn.bias_add linalg.set_diag histogram_fixed_width",
    "x, tf.int32": "cast bitcast",
    "x, 'x'": "debugging.check_numerics",
    "x, pairs, row": """tensor_scatter_nd_update tensor_scatter_nd_add tensor_scatter_nd_sub
        tensor_scatter_nd_max tensor_scatter_nd_min""",
    "x, real, real": """quantization.fake_quant_with_min_max_vars
        quantization.quantize_and_dequantize quantization.quantize_and_dequantize_v2""",
    "x, row, row": "quantization.fake_quant_with_min_max_vars_per_channel",
    "x, real, real, tf.quint8": "quantization.quantize",
    "tf.compat.v1.placeholder(tf.quint8), real, real": "quantization.dequantize",
    "x, n": "audio.encode_wav",
    "'ij,jk->ik', x, x": "einsum",
    "pairs, row, i": "scatter_nd",
    "[i], [x]": "dynamic_stitch",
    "b, x, x": "where compat.v1.where",
    "b": "where logical_not reduce_all reduce_any",
    "b, b": "logical_and logical_or",
    "c": """abs math.angle math.conj math.imag math.real linalg.logm signal.fft signal.fft2d
        signal.fft3d signal.ifft signal.ifft2d signal.ifft3d signal.irfft signal.irfft2d
        signal.irfft3d linalg.adjoint""",
    "c, conjugate=True": "transpose",
    "batch": "signal.rfft signal.rfft2d signal.rfft3d",
    "batch, i": "nn.ctc_greedy_decoder nn.ctc_beam_search_decoder",
    "i": """unique unique_with_counts math.invert_permutation bitwise.invert zeros ones
        strings.unicode_script random.uniform random.normal random.truncated_normal""",
    "i, 0, 9, tf.int32": "random.uniform",
    "i, i": """bitwise.bitwise_and bitwise.bitwise_or bitwise.bitwise_xor bitwise.left_shift
        bitwise.right_shift broadcast_dynamic_shape unravel_index random.stateless_uniform
        random.stateless_normal random.stateless_truncated_normal
        random.stateless_parameterized_truncated_normal""",
    "i, i, real": "random.stateless_gamma random.stateless_poisson",
    "i, i, real, real": "random.stateless_binomial",
    "i, real": "fill random.gamma random.poisson",
    "i, 3": "one_hot",
    "i, x": "nn.sparse_softmax_cross_entropy_with_logits",
    "i, x, 1": "math.in_top_k",
    "x, 1, i": "random.stateless_categorical",
    "n": "range",
    "n, n": "math.sobol_sample",
    "classes, 1, 2, True": "random.all_candidate_sampler",
    "classes, 1, 2, True, 9": """random.uniform_candidate_sampler
        random.log_uniform_candidate_sampler random.learned_unigram_candidate_sampler""",
    "classes, 1, 2, True, 2, unigrams=[1, 1]": "random.fixed_unigram_candidate_sampler",
    "classes, wide, 1": "nn.compute_accidental_hits",
    "image, taps2, [1] * 4, 'SAME'": "nn.conv2d nn.depthwise_conv2d",
    "image, taps2": "nn.convolution",
    "volume, taps3, [1] * 5, 'SAME'": "nn.conv3d",
    "volume, taps3": "nn.convolution",
    "line, taps1, 1, 'SAME'": "nn.conv1d",
    "image, taps2, [1, 4, 4, 3], 1": "nn.conv2d_transpose nn.conv_transpose",
    "volume, taps3, [1, 4, 4, 4, 3], 1": "nn.conv3d_transpose nn.conv_transpose",
    "line, taps1, [1, 4, 3], 1": "nn.conv1d_transpose",
    "image, [1, 1, 3, 1], image, [1] * 4, 'SAME'": "nn.depthwise_conv2d_backprop_filter",
    "[1, 4, 4, 3], taps2, image, [1] * 4, 'SAME'": "nn.depthwise_conv2d_backprop_input",
    "image, taps1, [1] * 4, 'SAME', 'NHWC', [1] * 4": "nn.dilation2d",
    "image, 2, 2, 'SAME'": """nn.max_pool nn.max_pool2d nn.avg_pool nn.avg_pool2d
        nn.max_pool_with_argmax""",
    "volume, 2, 2, 'SAME'": "nn.max_pool3d nn.max_pool nn.avg_pool3d nn.avg_pool",
    "line, 2, 2, 'SAME'": "nn.max_pool1d nn.avg_pool1d",
    "image, [1, 1.5, 1.5, 1]": "nn.fractional_avg_pool nn.fractional_max_pool",
    "image, [1.0] * 3, [0.0] * 3": "compat.v1.nn.fused_batch_norm",
    "image": """nn.local_response_normalization image.rgb_to_hsv image.flip_left_right
        image.flip_up_down image.hsv_to_rgb
        quantization.fake_quant_with_min_max_args""",
    "image, 2": "nn.space_to_depth",
    "tf.compat.v1.placeholder(tf.float32), 2": "nn.depth_to_space",
    "image, i, pairs": "space_to_batch space_to_batch_nd batch_to_space",
    "image, 0.5": "image.adjust_contrast image.adjust_hue image.adjust_saturation",
    "image, [8, 8]": "image.resize",
    "image, [8, 8], 'nearest'": "image.resize",
    "image, [8, 8], 'bicubic'": "image.resize",
    "image, [8, 8], 'area'": "image.resize",
    "image, [8, 8], 'lanczos3'": "image.resize",
    "image, boxes, i, i": "image.crop_and_resize",
    "image, i, [[0.0, 0.0]]": "image.extract_glimpse",
    "image, [[[0.0] * 4]], boxes": "image.draw_bounding_boxes",
    "image, [1] * 4, [1] * 4, [1] * 4, 'SAME'": "image.extract_patches",
    "volume, [1] * 5, [1] * 5, 'SAME'": "extract_volume_patches",
    "boxes, row, n": "image.non_max_suppression image.non_max_suppression_with_scores",
    "x, row, n": "image.non_max_suppression_overlaps",
    "vague, vague, n, n": "image.combined_non_max_suppression",
    "[4, 4, 3], vague": "image.sample_distorted_bounding_box",
    "[4, 4, 3], vague, i": "image.stateless_sample_distorted_bounding_box",
    "pixels": "io.encode_jpeg io.encode_png",
    "text": """io.decode_jpeg io.decode_png io.decode_bmp io.decode_gif io.decode_webp
        io.decode_image io.extract_jpeg_shape io.read_file io.matching_files io.decode_base64
        io.encode_base64 io.decode_compressed io.decode_json_example audio.decode_wav""",
    "text, [0, 0, 1, 1]": "io.decode_and_crop_jpeg",
    "text, text": "io.write_file",
    "text, tf.int32": "io.decode_raw io.parse_tensor",
    "text, tf.int32, fixed_length=4": "io.decode_raw",
    "texts, [[0]]": "io.decode_csv",
    "texts, features": "io.parse_example",
    "text, features": "io.parse_single_example io.parse_single_sequence_example",
    "texts, context_features=features": "io.parse_sequence_example",
    "texts": """strings.length strings.lower strings.upper strings.strip strings.to_number
        strings.reduce_join""",
    "[texts, texts]": "strings.join",
    "texts, 9": "strings.to_hash_bucket strings.to_hash_bucket_fast",
    "texts, 9, [1, 2]": "strings.to_hash_bucket_strong",
    "texts, 0, 1": "strings.substr",
    "texts, 'a'": "strings.regex_full_match",
    "texts, text": "strings.regex_full_match",
    "texts, 'a', 'b'": "strings.regex_replace",
    "texts, text, text": "strings.regex_replace",
    "texts, 'UTF-8', 'UTF-8'": "strings.unicode_transcode",
    "text, 'UTF-8'": "strings.unicode_decode strings.unicode_decode_with_offsets",
    "texts, i, 2": "strings.unsorted_segment_join",
    "texts, ' '": "strings.split",
    "'{}', x": "strings.format",
    "text, end=''": "print",
    "b, [text]": "debugging.Assert",
    "sparse": """sparse.to_dense sparse.reorder sparse.softmax sparse.reduce_sum sparse.reduce_max
        io.serialize_sparse io.serialize_many_sparse""",
    "sparse, sparse": "sparse.add sparse.maximum sparse.minimum edit_distance",
    "sparse, x": "sparse.sparse_dense_matmul sparse.add",
    "sparse, wide": "sparse.reshape",
    "sparse, wide, wide": "sparse.slice",
    "sparse, 0": "sparse.fill_empty_rows",
    "0, [sparse, sparse]": "sparse.concat",
    "sp_input=sparse, num_split=2, axis=0": "sparse.split",
    "[places, places]": "sparse.cross sparse.cross_hashed ragged.cross ragged.cross_hashed",
    "tf.SparseTensor(places, i, wide)": "sets.size",
    "pairs, pairs": "sets.union sets.intersection sets.difference",
    "tf.compat.v1.placeholder(tf.string), tf.int32": "io.deserialize_many_sparse",
    "i, i, i": "ragged.range",
    "tf.float32": "compat.v1.placeholder",
    "x, None": "compat.v1.placeholder_with_default",
    "image, [8] * 2": """compat.v1.image.resize_bilinear compat.v1.image.resize_nearest_neighbor
        compat.v1.image.resize_bicubic compat.v1.image.resize_area""",
    "tf.compat.v1.placeholder(tf.float32, [2, 3]), [[1.0] * 3] * 2": "linalg.cross",
    "tf.compat.v1.placeholder(tf.float32, [3, 2]), row": """linalg.tridiagonal_solve""",
    "x, x, 1": "tensordot",
    "lambda: 1.0": "Variable",
    "lambda x: x, [x], tf.float32": "py_function numpy_function",
    "tf.compat.v1.placeholder(tf.bool, []), lambda: 1, lambda: 2": "cond",
    "n, [lambda: 1, lambda: 2]": "switch_case",
    "lambda k: k < 9, lambda k: [k + 1], [n]": "while_loop",
}
