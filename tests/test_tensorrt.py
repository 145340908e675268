import ctypes
import gc
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from exports import SIGN, exported, model_named, random_pixels
from pictures import assert_same_boxes

from keras_textdet import Detector
from keras_textdet.contract import Contract
from keras_textdet.errors import ModelError, NoDeviceError
from keras_textdet.export import export_model
from keras_textdet.export.tensorrt import export_engine, shape_profile
from keras_textdet.runtimes import open_runtime, tensorrt
from keras_textdet.runtimes.cuda import Gpu

cudart = pytest.importorskip("cuda.bindings.runtime", reason="CUDA has no build for this system")


def has_gpu():
    try:
        return bool(Gpu())
    except NoDeviceError:
        return False


@pytest.mark.parametrize("name", ["edge", "afctpn", "frb", "ribbon"])
@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_every_architecture_builds(name, precision):
    report = exported(name, "tensorrt", precision)
    assert tensorrt.read_contract(report.path.read_bytes()) == model_named(name).contract
    assert ("Built but not run" in str(report)) == (not has_gpu())
    assert not list(report.path.parent.glob(".textdet-*"))


def test_a_fixed_size_builds():
    assert exported("afctpn", "tensorrt", "fp16", (640, 360)).size == (640, 384)


@pytest.mark.parametrize(("card", "targets"), [((7, 5), ["SM75"]), ((8, 6), [])])
def test_turing_is_asked_for_on_a_turing_card(card, targets, tmp_path, monkeypatch):
    trt, asked = pytest.importorskip("tensorrt_rtx"), []
    properties = SimpleNamespace(major=card[0], minor=card[1])
    answers = {"cudaStreamCreate": 0, "cudaGetDeviceProperties": properties}
    monkeypatch.setattr(Gpu, "_call", lambda self, function, *_: answers[function])
    monkeypatch.setattr("keras_textdet.runtimes.cuda._release", lambda *_: None)
    monkeypatch.setattr("keras_textdet.export.tensorrt.import_tensorrt", lambda _: trt)
    build = trt.Builder.build_serialized_network

    def recording(builder, network, config):
        count = config.num_compute_capabilities
        asked.extend(config.get_compute_capability(index).name for index in range(count))
        return build(builder, network, config)

    monkeypatch.setattr(trt.Builder, "build_serialized_network", recording)
    export_engine(exported("afctpn", "onnx").path, tmp_path / "a.engine")
    assert asked == targets
    assert tensorrt.read_contract((tmp_path / "a.engine").read_bytes()).head == "proposals"


def test_the_profile_holds_every_tile():
    least, usual, most = shape_profile(Contract("rbox", 4))
    assert (least, usual, most) == ((1, 32, 32, 3), (1, 736, 1280, 3), (1, 1536, 1536, 3))


def test_int8_is_symmetric_and_on_every_convolution(tmp_path):
    source = exported("afctpn", "onnx").path
    export_model(source, tmp_path / "a.onnx", to="tensorrt", precision="int8", calibrate=SIGN)
    graph = onnx.load(tmp_path / "a.onnx").graph
    constants = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}
    zeros = {n.output[0]: n.input[2] for n in graph.node if n.op_type == "DequantizeLinear"}
    inputs = [name for node in graph.node if node.op_type == "Conv" for name in node.input[:2]]
    assert len(inputs) > 20
    for name in inputs:
        assert constants[zeros[name]].dtype == np.int8
        assert not constants[zeros[name]].any()


@pytest.mark.skipif(not has_gpu(), reason="running an engine needs an NVIDIA GPU")
@pytest.mark.parametrize("precision", ["fp32", "fp16", "int8"])
def test_an_engine_finds_the_text(precision, sign):
    detector = Detector(exported("edge", "tensorrt", precision).path)
    for zoom in (1, 4, 0.5):
        picture = sign[0].resize((round(480 * zoom), round(320 * zoom)))
        assert_same_boxes(detector(picture).quads, sign[1] * zoom, 0.5)


@pytest.mark.skipif(has_gpu(), reason="this machine has a GPU")
def test_without_a_gpu_an_engine_says_so():
    with pytest.raises(NoDeviceError, match=r"no NVIDIA GPU.*use an ONNX or TFLite export"):
        Detector(exported("edge", "tensorrt").path)


class EngineOnTheCpu:
    """Stands for an engine and its context. It runs the ONNX file on the addresses that it gets."""

    def __init__(self, memory):
        self.runtime, self.memory = open_runtime(exported("edge", "onnx").path, 1), memory
        maps = self.runtime(random_pixels(32, 32))
        self.channels = {name: values.shape[2] for name, values in maps.items()} | {"pixels": 3}
        self.num_io_tensors = len(self.channels)
        self.get_tensor_name = list(self.channels).__getitem__
        self.addresses, self.shape = {}, (1, -1, -1, 3)
        self.set_tensor_address = self.addresses.__setitem__

    def create_execution_context(self):
        return self

    def set_input_shape(self, name, shape):
        self.shape = shape
        return max(shape) <= 1536

    def get_tensor_shape(self, name):
        step = 1 if name == "pixels" else 4
        return 1, self.shape[1] // step, self.shape[2] // step, self.channels[name]

    def execute_async_v3(self, stream):
        def tensor(name, dtype):  # it raises if the buffer is too small
            return np.ndarray(self.get_tensor_shape(name), dtype, self.memory[self.addresses[name]])

        for name, values in self.runtime(tensor("pixels", np.uint8)[0]).items():
            tensor(name, np.float32)[0] = values
        return True


def test_the_runtimes_own_steps_against_a_stand_in_for_the_gpu(monkeypatch):
    path, memory, success = exported("edge", "tensorrt").path, {}, cudart.cudaError_t.cudaSuccess

    def allocate(size):
        block = np.zeros(size, np.uint8)
        memory[block.ctypes.data] = block
        return success, block.ctypes.data

    def copy(to, source, size, kind, stream):
        assert (to if kind == cudart.cudaMemcpyKind.cudaMemcpyHostToDevice else source) in memory
        return success, ctypes.memmove(to, source, size)

    for name, function in {
        "cudaStreamCreate": lambda: (success, 1),
        "cudaStreamSynchronize": lambda stream: (success,),
        "cudaStreamDestroy": lambda stream: (success,),
        "cudaMalloc": allocate,
        "cudaFree": lambda address: (success, memory.pop(address)),
        "cudaMemcpyAsync": copy,
    }.items():
        monkeypatch.setattr(cudart, name, function)
    engine = EngineOnTheCpu(memory)
    library = SimpleNamespace(deserialize_cuda_engine=lambda content: engine)
    monkeypatch.setattr(tensorrt.import_tensorrt("testing"), "Runtime", lambda logger: library)

    runtime = open_runtime(path, 1)
    for shape in ((64, 96), (160, 128), (32, 32)):
        pixels = random_pixels(*shape)[..., ::-1]
        np.testing.assert_equal(runtime(pixels), engine.runtime(pixels))
    assert len(memory) == engine.num_io_tensors
    with pytest.raises(ModelError, match="the engine failed"):
        runtime(random_pixels(32, 1568))
    del runtime
    gc.collect()
    assert not memory

    library.deserialize_cuda_engine = lambda content: None
    with pytest.raises(ModelError, match="built for another GPU"):
        open_runtime(path, 1)
