<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tensorloupe.TensorLoupe</id>
  <name>TensorLoupe</name>
  <summary>See what is in a checkpoint, and what is wrong with it</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      TensorLoupe opens safetensors, PyTorch, GGUF, NumPy, ONNX and many other files of any size. It finds NaN,
      outliers, tied weights and wasted bytes, and compares and converts them.
    </p>
    <p>Its console runs NumPy, PyTorch and TensorFlow.js code, and draws which tensors share memory.</p>
  </description>
  <launchable type="desktop-id">org.tensorloupe.TensorLoupe.desktop</launchable>
  <provides>
    <binary>tensorloupe</binary>
    <binary>tensorloupe-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
