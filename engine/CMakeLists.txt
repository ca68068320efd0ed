loupe_layer(platform
  SOURCES
    platform/error.cpp
    platform/file.cpp
    platform/limits.cpp
    platform/memory.cpp
    platform/os_posix.cpp
    platform/parallel.cpp
    platform/paths.cpp
    platform/text.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE loupe_utfcpp TBB::tbb)

loupe_layer(tensor
  SOURCES
    tensor/buffer.cpp
    tensor/decoded_source.cpp
    tensor/dtype.cpp
    tensor/element.cpp
    tensor/footprint.cpp
    tensor/gather.cpp
    tensor/layout.cpp
    tensor/lineage.cpp
    tensor/overlap.cpp
    tensor/pieces.cpp
    tensor/relation.cpp
    tensor/small_floats.cpp
    tensor/source.cpp
    tensor/storage.cpp
    tensor/tensor.cpp
    tensor/write_journal.cpp
  PUBLIC loupe_platform)

loupe_layer(formats
  SOURCES
    formats/archive/inflate_source.cpp
    formats/archive/tar_archive.cpp
    formats/archive/zip_archive.cpp
    formats/byte_cursor.cpp
    formats/foreign_files.cpp
    formats/format.cpp
    formats/image/image.cpp
    formats/image/jpeg.cpp
    formats/image/png.cpp
    formats/json.cpp
    formats/model_folder.cpp
    formats/numpy/npy.cpp
    formats/numpy/numpy_type.cpp
    formats/numpy/pickled_array.cpp
    formats/python/latin1_source.cpp
    formats/python/literal.cpp
    formats/python/pickle.cpp
    formats/python/value.cpp
    formats/registry.cpp
    formats/safetensors.cpp
    formats/shard_index.cpp
    formats/tensor_file.cpp
    formats/torch/checkpoint_structure.cpp
    formats/torch/checkpoint_walk.cpp
    formats/torch/legacy_containers.cpp
    formats/torch/pytorch.cpp
    formats/torch/quantized.cpp
    formats/torch/sparse.cpp
    formats/torch/tensor_builder.cpp
    formats/torch/torch_storage.cpp
    formats/torch/zip_container.cpp
    formats/writers/content.cpp
    formats/writers/npy_writer.cpp
    formats/writers/pytorch_writer.cpp
    formats/writers/safetensors_writer.cpp
    formats/writers/writers.cpp
    formats/writers/zip_writer.cpp
  PUBLIC loupe_tensor
  PRIVATE PkgConfig::libzip PkgConfig::turbojpeg PNG::PNG simdjson::simdjson ZLIB::ZLIB)

loupe_layer(kernel
  SOURCES
    kernel/backend.cpp
    kernel/kernels.cpp
  PUBLIC loupe_tensor)

add_subdirectory(cpu)

loupe_layer(ops
  SOURCES
    ops/arrange.cpp
    ops/creation.cpp
    ops/dispatcher.cpp
    ops/einsum.cpp
    ops/elementwise.cpp
    ops/host.cpp
    ops/indexing.cpp
    ops/linear_algebra.cpp
    ops/lines.cpp
    ops/matmul.cpp
    ops/reductions.cpp
    ops/views.cpp
    ops/windows.cpp
  PUBLIC loupe_kernel
  PRIVATE loupe_cpu)

add_subdirectory(script)

loupe_layer(analysis
  SOURCES
    analysis/mosaic.cpp
    analysis/packing.cpp
    analysis/search.cpp
    analysis/sharing.cpp
    analysis/simd/bins.cpp
    analysis/simd/convert.cpp
    analysis/simd/pooling.cpp
    analysis/simd/sums.cpp
    analysis/statistics.cpp
    analysis/summary.cpp
    analysis/tile.cpp
    analysis/walk.cpp
  PUBLIC loupe_tensor
  PRIVATE hwy::hwy TBB::tbb)

loupe_layer(workspace
  SOURCES
    workspace/compact_copy.cpp
    workspace/concerns.cpp
    workspace/console.cpp
    workspace/console_run.cpp
    workspace/engine.cpp
    workspace/engine_thread.cpp
    workspace/history.cpp
    workspace/lesson.cpp
    workspace/listing.cpp
    workspace/memory_ledger.cpp
    workspace/name_tree.cpp
    workspace/pool.cpp
    workspace/publisher.cpp
    workspace/replay.cpp
    workspace/scan.cpp
    workspace/session.cpp
    workspace/step.cpp
    workspace/step_files.cpp
    workspace/storage_scene.cpp
    workspace/workspace_file.cpp
  PUBLIC loupe_analysis loupe_formats loupe_script
  PRIVATE simdjson::simdjson TBB::tbb)
include(workspace/lessons.cmake)
