"""Encoders on ONNX Runtime, which is how they run on a CPU."""
