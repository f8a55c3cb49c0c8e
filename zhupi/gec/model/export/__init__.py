"""The tagger on ONNX Runtime, which is how it runs on a CPU."""
