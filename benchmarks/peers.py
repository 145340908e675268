"""Detectors to compare, as functions from RGB pixels. Each imports only what it needs."""

from collections.abc import Callable
from pathlib import Path

# The settings that faster-paddle gives PP-OCRv6 tiny, by RapidOCR's names.
PP_OCR_TINY = {
    "Det.mean": [0.485, 0.456, 0.406],
    "Det.std": [0.229, 0.224, 0.225],
    "Det.thresh": 0.2,
    "Det.box_thresh": 0.4,
    "Det.unclip_ratio": 1.4,
    "Det.use_dilation": False,
}


def keras_textdet(threads: int, model: str = "edge") -> Callable:
    from keras_textdet import Detector

    return Detector(model, threads=threads)


def rapidocr(threads: int, model: str | None = None, **more: object) -> Callable:
    """Its detector or a `model`, without the recogniser. Needs `rapidocr` and `onnxruntime`."""
    import cv2
    from rapidocr import RapidOCR

    settings = {
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
        "Global.log_level": "error",
        "Det.model_path": model,
    }
    engine = RapidOCR(params=settings | more)

    def detect(pixels):
        bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        boxes = engine(bgr, use_det=True, use_cls=False, use_rec=False).boxes
        return [] if boxes is None else list(boxes)

    return detect


def bare_network(threads: int, model: Path, precision: str | None = None) -> Callable:
    """PP-OCR's network alone on `openvino`, on a ready 720p tensor: no resizing, and no boxes.

    By default OpenVINO chooses the precision, which is bfloat16 on a CPU that has it.
    """
    import numpy as np
    import openvino

    tensor = np.random.default_rng(0).uniform(-1, 1, (1, 3, 736, 1280)).astype(np.float32)
    core, settings = openvino.Core(), {"INFERENCE_NUM_THREADS": threads}
    network = core.read_model(model)
    network.reshape(tensor.shape)
    settings |= {"INFERENCE_PRECISION_HINT": precision} if precision else {}
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    return lambda pixels: request.infer([tensor], share_inputs=True, share_outputs=True)
